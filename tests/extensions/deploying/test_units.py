"""The systemd units in examples/deploy."""

import os
import subprocess
import threading

import pytest

from tests.support.programs import require_program

UNITS = ["serve", "worker", "portal"]


def test_systemd_finds_nothing_wrong_with_them(machine):
    def complaints():
        command = [require_program("systemd-analyze"), "verify", *map(machine.unit_file, UNITS)]
        result = subprocess.run(command, capture_output=True, text=True)
        # A line that systemd would ignore is only a warning, and doesn't change the exit status.
        return result.returncode, [line for line in result.stderr.splitlines() if "rowcast" in line]

    assert complaints() == (0, [])
    unit = machine.unit_file("worker")
    unit.write_text(unit.read_text().replace("RestartSec", "RestartSeconds"))
    assert "RestartSeconds" in complaints()[1][0]


def test_they_deliver_and_stop_only_when_the_delivery_in_flight_is_recorded(machine, db, make_receiver):
    may_answer = threading.Event()
    receiver = make_receiver(lambda request: may_answer.wait(60) and 200)
    machine.start(*UNITS)
    db.execute("select rowcast.subscribe('crm', '{order.*}', %s)", [receiver.url])
    db.execute("insert into orders values ('1')")
    receiver.wait_for(1)

    for name in UNITS:
        machine.signal_to_stop(name)
    machine.running["worker"].wait_for_output("Stopping once running work is done")
    may_answer.set()
    assert [machine.exit_status(name) for name in UNITS] == [0, 0, 0]
    assert db.execute("select status, attempt from rowcast.deliveries").fetchall() == [("delivered", 1)]
    with pytest.raises(ProcessLookupError):
        os.killpg(machine.running["worker"].process.pid, 0)
