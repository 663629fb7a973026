"""Runs a Python module as a process of its own, without waiting for its libraries to be imported.

Importing them takes most of a short command's time. So one idle process imports them once, and each command
is a fork of it. Rowcast's own modules are still imported by each command, in the command's own order.
"""

import gc
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

LIBRARIES = [
    "aiosmtplib",
    "click",
    "cryptography.hazmat.primitives.ciphers.aead",
    "httpcore",
    "httpx",
    "msgspec",
    "procrastinate",
    "psycopg",
    "rich.table",
    "ulid",
    "uvloop",
]


def run_forked(module, arguments, *, env, cwd, input, timeout):
    """Like `subprocess.run` of `python -m module` with its output captured as text."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*LIBRARIES, __name__])
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        stdin.write_text(input)
        process = context.Process(target=_become, args=(module, arguments, env, cwd, streams))
        process.start()
        try:
            process.join(timeout)
            if process.is_alive():
                raise subprocess.TimeoutExpired(arguments, timeout, stdout.read_text(), stderr.read_text())
        finally:
            process.kill()
            process.join()
        return subprocess.CompletedProcess(
            arguments, process.exitcode, stdout.read_text(), stderr.read_text()
        )


def _become(module, arguments, env, cwd, streams):
    # A collection would write to the libraries' objects, and so copy the pages that the fork shares.
    gc.freeze()
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
    sys.stdin = os.fdopen(0, closefd=False)
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.path.insert(0, str(cwd))
    sys.argv = [module, *arguments]
    runpy.run_module(module, run_name="__main__", alter_sys=True)
