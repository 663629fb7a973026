import json
import signal
from decimal import Decimal


def test_it_shows_the_latest_events_then_follows_even_past_a_lost_connection(cli, db, orders, drain):
    db.execute("insert into orders select n, 'first' from generate_series(1, 3) n")
    drain()
    tail = cli.start("tail", "order.*", "--last", 1)
    tail.wait_for_output(r"order.created  3  by db:owner")
    assert "No worker is running" in tail.output

    db.execute("""
        select pg_terminate_backend(pid) from pg_stat_activity
        where datname = current_database() and usename = current_user and pid <> pg_backend_pid()
    """)
    db.execute("select rowcast.emit('cart.opened', '{}')")
    db.execute("update orders set note = %s where id = 2", ["[/b]\x1b[2J\u202e"])
    drain()
    tail.wait_for_output("→.*\n")
    assert tail.output.endswith('    note: "first" → "[/b]\\u001b[2J\\u202e"\n')
    assert tail.output.count("order.") == 2
    assert "cart" not in tail.output
    assert tail.stop(signal.SIGINT) == 0


def test_json_lines_hold_every_matching_event_exactly(cli, db, orders, drain):
    db.execute(
        "insert into orders select n, %s, 0.12345678901234567890 from generate_series(1, 450) n", ["\x9b"]
    )
    drain()
    printed = cli("tail", "--since", 0, "--no-follow", "--json", "--filter", "data.id > 20").stdout
    assert "\x9b" not in printed
    assert [json.loads(line, parse_float=Decimal)["data"] for line in printed.splitlines()] == [
        {"id": n, "note": "\x9b", "total": Decimal("0.12345678901234567890")} for n in range(21, 451)
    ]


def test_a_bad_filter_is_refused_with_its_place(cli):
    assert "At character 8 of the filter: Use '=='" in cli("tail", "--filter", "data.a = 1", status=1).stderr
