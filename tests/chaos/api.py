"""The REST API, through which a run makes its stores and subscriptions as an operator would."""

import asyncio
import contextlib
import re
import subprocess

import httpx

from tests.chaos.receivers import TIMEOUT_SECONDS
from tests.support.cli import COMMAND


@contextlib.asynccontextmanager
async def open_api(folder, environment):
    """Gives an operator's client of a `rowcast serve` that runs no worker."""
    log = folder / "api.log"
    with log.open("wb") as output:
        server = await asyncio.create_subprocess_exec(
            *COMMAND, "serve", "--no-worker", "--port=0", env=environment, stdout=output, stderr=output
        )
    try:
        create_token = [*COMMAND, "token", "create", "--operator"]
        created = await asyncio.to_thread(
            subprocess.run, create_token, env=environment, text=True, capture_output=True
        )
        assert created.returncode == 0, created.stderr
        while not (address := re.search(r"Serving on (http://[\d.:]+)", log.read_text())):
            assert server.returncode is None, log.read_text()
            await asyncio.sleep(0.05)
        headers = {"authorization": f"Bearer {created.stdout.strip()}"}
        # A call that timed out could still take effect later, after the next one. So none times out.
        async with httpx.AsyncClient(
            base_url=address[1], headers=headers, timeout=None, trust_env=False
        ) as client:
            yield client
    finally:
        with contextlib.suppress(ProcessLookupError):
            server.kill()
        await server.wait()


async def create_store(api, store):
    await _create(api, "/api/stores", {"id": store})


async def subscribe(api, subscription, target):
    """Gives the new subscription's id."""
    least = subscription.least_amount
    fields = {
        "storeId": subscription.store,
        "name": subscription.name,
        "topics": [f"account.{verb}" for verb in subscription.verbs],
        "filter": f"data.amount >= {least}" if least else None,
        "target": target,
        "public": subscription.public,
        "ordered": subscription.ordered,
        "batch": subscription.max_events
        and {"maxEvents": subscription.max_events, "maxWaitMs": subscription.max_wait_ms},
        "coalesceMs": subscription.coalesce_ms,
        "maxConcurrency": subscription.max_concurrency,
        "timeoutMs": TIMEOUT_SECONDS * 1000,
        # So many that bad luck with a receiver makes no dead letter.
        "retries": 100,
    }
    return await _create(api, "/api/subscriptions", fields)


async def _create(api, path, fields):
    answer = await api.post(path, json=fields)
    assert answer.status_code == 201, answer.text
    return answer.json()["id"]
