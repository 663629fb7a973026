from pathlib import Path

import pytest

from rowcast.api.operations.operator.apply.applying import apply as apply_operation
from rowcast.api.operations.operator.doctor import diagnose
from rowcast.core.errors import RowcastError
from tests.api.operations.operator.aged_log import column

SAMPLE = Path(__file__).parents[4] / "examples" / "rowcast.toml"
CRM = """
[[subscriptions]]
name = "crm"
topics = ["order.*"]
target = { url = "https://crm.example.com/hook" }
"""
ORDERS = '[[tables]]\nname = "orders"\n'


@pytest.fixture
def apply(db, operate):
    db.execute("create table orders (id int primary key, status text, total numeric, card_token text)")

    def run(text, env=None, prune=False, dry_run=False):
        content = text if isinstance(text, bytes) else text.encode()
        changes = operate(apply_operation, content, env or {}, prune=prune, dry_run=dry_run)
        return {f"{change.action} {change.what}": change.details for change in changes}

    return run


def everything(db):
    tables = ("stores", "aliases", "subscribers", "trackings", "inbox")
    return [db.execute(f"select t::text from rowcast.{table} t order by 1").fetchall() for table in tables]


def test_the_sample_is_planned_then_applied_and_its_events_arrive(db, apply, cli, receiver, drain):
    before, env = everything(db), {"CRM_URL": receiver.url}
    plan = cli("apply", SAMPLE, "--dry-run", env=env).stdout
    assert '+ table public.orders\n    resource = "order"\n    exclude = ["card_token"]\n' in plan
    assert plan.endswith("Would create 5, update 0 and delete 0. Nothing was changed.\n")
    assert everything(db) == before

    assert cli("apply", SAMPLE, env=env).stdout.splitlines()[:-1] == plan.splitlines()[:-1]
    db.execute("insert into orders values (1, 'new', 150, 'tok_1'); update orders set status = 'paid'")
    drain()
    types = sorted(request.json()["type"] for request in receiver.requests)
    assert types == ["order.created", "order.paid", "order.updated"]


def test_a_second_run_writes_nothing(db, apply):
    text = SAMPLE.read_text() + (
        '[[aliases]]\ntype = "order.big"\ntopic = "order.created"\nfilter = { total = { gt = 0.10 } }\n'
    )
    apply(text)
    before = everything(db)
    assert apply(text, prune=True) == {}
    assert everything(db) == before


def test_a_file_saved_on_windows_means_the_same(apply):
    apply(SAMPLE.read_text())
    assert apply(SAMPLE.read_text().replace("\n", "\r\n").encode("utf-8-sig"), prune=True) == {}


def test_a_field_that_is_taken_out_returns_to_its_default(db, apply):
    apply(ORDERS + 'resource = "sale"\nredact = []\n' + CRM + "ordered = true\nmaxConcurrency = 2")
    assert apply(ORDERS + CRM) == {
        "update subscription crm": ["ordered: true -> false", "max_concurrency: 2 -> 32"],
        "update table public.orders": ['resource: "sale" -> "orders"', "redact: [] -> (default)"],
    }
    assert apply(ORDERS + CRM) == {}


def test_an_edit_keeps_the_id_the_secret_and_a_pause(db, apply):
    apply(CRM)
    db.execute("update rowcast.subscribers set enabled = false")
    kept = "select id, secret, enabled from rowcast.subscribers"
    before = db.execute(kept).fetchall()
    apply(CRM + "ordered = true")
    assert db.execute(kept).fetchall() == before
    assert apply(CRM + "ordered = true\nenabled = true") == {
        "update subscription crm": ["enabled: false -> true"]
    }


def test_a_table_whose_trigger_is_off_is_tracked_again(db, apply):
    apply(ORDERS)
    db.execute("alter table orders disable trigger user")
    assert apply(ORDERS) == {"update table public.orders": ["recording: false -> true"]}
    db.execute("insert into orders values (1)")
    assert column(db, "select type from rowcast.inbox") == ["orders.created"]


def test_a_renamed_excluded_column_stays_out_though_another_takes_its_name(db, apply):
    apply(ORDERS + 'exclude = ["card_token"]')
    db.execute("alter table orders rename card_token to old_token; alter table orders add card_token text")
    apply(ORDERS + 'exclude = ["card_token"]')
    db.execute("insert into orders (id, old_token) values (1, 'tok_1')")
    assert column(db, "select data like '%tok_1%' from rowcast.inbox") == [False]


def test_variables_stay_text_and_no_secret_reaches_the_plan(db, apply):
    text = """
        [[subscriptions]]
        name = "agent"
        topics = ["order.*"]
        filter = "data.key == '${KEY}' and data.note != '$${KEY}'"
        timeout_ms = "${TIMEOUT:-2500}"
        headers = { X-Key = "hush-header" }
        target.kind = "agent"
        target.url = "https://a.example.com/hush"
        target.bearer = "${KEY}"
        target.secret = "hush-${KEY}"
    """
    plans = [apply(text, {"KEY": 'hush"1'}), apply(text, {"KEY": "hush2\n"})]
    assert "hush" not in str(plans)
    assert "target.bearer changes (hidden)" in plans[1]["update subscription agent"]
    saved = db.execute("select filter, timeout_ms, bearer from rowcast.subscribers").fetchall()
    assert saved == [("data.key == 'hush2' and data.note != '${KEY}'", 2500, "hush2")]


FLOW = """
[[flows]]
name = "remind"
trigger = { type = "event_bus", topic = "carts", event_type = "cart.left" }

[[flows.actions]]
type = "wait"
seconds = 1.5
cancel_on = { topics = ["order.created"] }

[[flows.actions]]
type = "publish"
topic = "mail"
event_type = "mail.due"
payload = { cart_id = "{{data.id}}", share = 0.10 }

[[flows.actions]]
type = "webhook"
url = "https://a.example.com/hush"
"""


def test_a_flow_is_made_edited_and_pruned_without_showing_its_secrets(db, apply):
    with_bearer = FLOW + 'bearer = "hush-token"'
    plan = apply(with_bearer)
    assert 'actions.types = ["wait","publish","webhook"]' in plan["create flow remind"]
    assert "hush" not in str(plan)
    assert apply(with_bearer) == {}
    assert apply(FLOW) == {"update flow remind": ["actions changes (hidden)"]}
    assert apply(FLOW) == {}
    (actions,) = column(db, "select actions from rowcast.subscribers")
    assert "cart_id" in actions[1]["payload"]
    assert "bearer" not in actions[2]
    assert "delete flow remind" in apply(CRM, prune=True)


def test_an_actions_id_is_applied_where_the_file_gives_one(db, apply):
    apply(FLOW)
    with_id = FLOW + 'id = "notify"'
    ((change,),) = apply(with_id).values()
    assert change.startswith("actions.2.id: ")
    assert column(db, "select actions -> 2 ->> 'id' from rowcast.subscribers") == ["notify"]
    assert apply(with_id) == apply(FLOW) == {}


def test_numbers_in_an_object_filter_keep_their_digits_and_their_type(db, apply):
    apply(CRM + "filter = { total = 12345678901234567890.123456789, paid = 1 }")
    assert column(db, "select filter ->> 'total' from rowcast.subscribers") == [
        "12345678901234567890.123456789"
    ]
    assert apply(CRM + "filter = { total = 12345678901234567890.123456789, paid = true }") != {}


def test_only_prune_deletes_and_only_in_the_stores_that_the_file_names(db, apply):
    apply(SAMPLE.read_text())
    db.execute("select rowcast.subscribe('own', '{*}', 'https://a.example.com/', store => 'tenant')")
    smaller = '[[stores]]\nid = "acme"\n' + CRM
    left_out = ["alias order.paid", "subscription warehouse in store acme", "table public.orders"]
    assert set(apply(smaller)) == {"update subscription crm", *(f"keep {what}" for what in left_out)}
    assert set(apply(smaller, prune=True)) == {f"delete {what}" for what in left_out}
    assert column(db, "select name from rowcast.subscribers where deleted_at is null order by 1") == [
        "crm",
        "own",
    ]
    assert apply(smaller, prune=True) == {}


def test_the_command_deletes_only_with_prune(db, apply, cli, tmp_path):
    apply(ORDERS + CRM)
    smaller = tmp_path / "rowcast.toml"
    smaller.write_text(ORDERS)
    names = "select name from rowcast.subscribers where deleted_at is null"
    cli("apply", smaller)
    assert column(db, names) == ["crm"]
    cli("apply", smaller, "--prune")
    assert column(db, names) == []


def test_prune_forgets_a_dropped_table_but_refuses_an_empty_file(db, apply):
    apply(ORDERS)
    with pytest.raises(RowcastError, match="no entries"):
        apply("# nothing\n", prune=True)
    db.execute("drop table orders")
    assert "delete table public.orders" in apply(CRM, prune=True)
    assert column(db, "select id from rowcast.trackings") == []


FAULTY = {
    ORDERS + 'exclude = ["card"]': "[[tables]] entry 1 (orders), exclude: ",
    ORDERS + 'exclude = "card_token"': "[[tables]] entry 1 (orders), exclude: Expected `array`",
    ORDERS + 'store_colum = "a"': "(orders), store_colum: store_colum is not a known field",
    ORDERS + ORDERS.replace("orders", "public.orders"): "entry 2 (public.orders), name: It is the same table",
    '[[tables]]\nname = "ordrs"': "entry 1 (ordrs): There is no table ordrs",
    '[[tables]]\nname = "a.b.c.d e"': "[[tables]] entry 1 (a.b.c.d e)",
    '[[tables]]\nname = "a\\u0000"': "name holds a NUL",
    '[[aliases]]\ntype = "a.b"\ntopic = "c.d"\nfilter = "data.a = 1"': "(a.b), filter at position 7: ",
    '[[aliases]]\ntype = "a.b"\ntopic = "c.d"\nfilter = { a = nan }': "(a.b), filter.a: ",
    '[[aliases]]\ntype = "a.b"\ntopic = "c.d"\nfilter = { a = 2026-01-01 }': "filter: Put a date or time in",
    CRM: "entry 2 (crm), name: It is the same subscription as [[subscriptions]] entry 1",
    "max_concurrency = 0": "entry 1 (crm), max_concurrency: Expected `int` >= 1",
    "timeout_ms = 1\ntimeoutMs = 2": "timeoutMs: It is given twice",
    'store = "acmee"': "(crm), store: There is no store 'acmee'",
    'filter = "${MISSING}"': "(crm), filter: The variable MISSING is empty or not set",
    'filter = "${ OPEN"': "(crm), filter: Write a variable as",
    CRM.replace("https", "http").replace('"crm"', '"erp"'): "entry 2 (erp), target.url: ",
    FLOW.replace("https", "ftp"): "[[flows]] entry 1 (remind), actions[2].url: ",
    "[[table]]": "'table' is not a section. The sections are [[stores]]",
    "[tables]": "with [[tables]], in double brackets",
    "ordered =\u00a0true": "(at line 6, column 10). That character is a no-break space.",
    "a = ": "not valid TOML: Invalid value",
    "a = " + "[" * 5000: "nested too deeply",
    "#" * 1_000_000: "larger than 1,000,000 bytes",
}


def test_an_error_names_the_entry_and_field_and_nothing_is_changed(db, apply):
    before = everything(db)
    for addition, message in FAULTY.items():
        with pytest.raises(RowcastError) as refusal:
            apply(CRM + addition)
        assert message in refusal.value.message
    assert everything(db) == before


def test_a_table_takes_include_and_show(db, apply, operate):
    allowed = ORDERS + 'include = ["id", "status"]\n'
    apply(allowed)
    assert apply(allowed) == {}
    assert column(db, "select visible from rowcast.tracked_tables") == [["id", "status"]]

    apply(ORDERS + 'exclude = ["total"]\n')
    db.execute("alter table orders add old_total numeric")
    apply(ORDERS + 'exclude = ["total", "status"]\n')
    assert any("show names them: old_total" in finding.text for finding in operate(diagnose))
    assert apply(ORDERS + 'exclude = ["total", "status"]\nshow = ["old_total"]\n') == {
        "update table public.orders": ['show: [] -> ["old_total"]']
    }
    assert column(db, "select visible from rowcast.tracked_tables") == [["id", "old_total"]]
