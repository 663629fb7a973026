"""Allow-lists, columns named after hidden ones, and triggers that have lost their table or their marks."""

import psycopg
import pytest

from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database

COPY_WITH_TRIGGERS = """
    create table copy (like t including all);
    do $$ declare statement text; begin
        for statement in select pg_get_triggerdef(oid) from pg_trigger where tgrelid = 't'::regclass loop
            execute replace(statement, ' ON public.t ', ' ON copy ');
        end loop;
    end $$"""


@pytest.fixture(autouse=True)
def table(db):
    db.execute("create table t (id int primary key, shop text, status text, ssn text, ssn_kind text)")


@pytest.fixture
def record(db, take):
    """`record(**values)` inserts a row into t, and gives its event's data without the id and the nulls."""

    def record(**values):
        take()
        names = "".join(f', "{name}"' for name in values)
        db.execute(
            f"insert into t (id{names}) select count(*){', %s' * len(values)} from t", [*values.values()]
        )
        (event,) = take()
        return {name: value for name, value in event.data.items() if name != "id" and value is not None}

    return record


def test_nothing_outside_an_allow_list_is_recorded_or_compared(db, take, faults):
    db.execute("select rowcast.track('t', include => '{id, status}'); alter table t add later text")
    for _ in ("general path", "generated function"):
        db.execute("insert into t values (1, 'a', 'new', '1', 'x', 'y'); update t set ssn = '2', later = 'z'")
        db.execute("update t set status = 'paid', ssn = '3'; select rowcast.backfill_batch('t', null, 9)")
        db.execute("delete from t; select rowcast.refresh_captures()")
        paid = {"id": 1, "status": "paid"}
        assert [(e.data, e.changed, e.previous) for e in take()] == [
            ({"id": 1, "status": "new"}, [], {}),
            (paid, ["status"], {"status": "new"}),
            (paid, [], {}),
            (paid, [], {}),
        ]
    assert faults() == []


def test_an_allow_list_follows_its_columns_and_not_their_names(db, record, faults):
    db.execute("select rowcast.track('t', include => '{id, status}')")
    db.execute("alter table t rename status to state; alter table t rename ssn to status")
    assert record(state="new", status="HUSH") == {"state": "new"}
    db.execute(faults()[0].cure)
    assert (record(state="new", status="HUSH"), faults()) == ({"state": "new"}, [])


def test_options_that_contradict_each_other_are_refused(db):
    for options, blamed, words in [
        ("include => '{id}', exclude => '{ssn}'", "include", "can't be combined"),
        ("include => '{status}'", "include", "lacks the primary key"),
        ("include => '{}'", "include", "lacks the primary key"),
        ("include => '{id}', key => '{ssn}'", "include", "lacks the column ssn"),
        ("include => '{id}', store_column => 'shop'", "include", "lacks the column shop"),
        ("include => '{id}', show => '{ssn}'", "include", "lacks the column ssn"),
        ("include => '{id, state}'", "include", "has no column 'state'"),
        ("include => '{id, null}'", "include", "has no column NULL"),
        ("exclude => '{ssn}', show => '{ssn}'", "show", "excluded or redacted"),
    ]:
        with pytest.raises(psycopg.errors.InvalidParameterValue, match=words) as raised:
            db.execute(f"select rowcast.track('t', {options})")
        assert raised.value.diag.column_name == blamed


@pytest.mark.parametrize(("option", "hidden"), [("exclude", {}), ("redact", {"_tool_new_ssn": "[redacted]"})])
def test_a_column_named_after_a_hidden_one_is_hidden_until_shown(db, record, faults, notices, option, hidden):
    track = f"select rowcast.track('t', {option} => '{{ssn}}'"
    db.execute(f"{track}); alter table t add _tool_new_ssn text, add lessness text")
    plain = {"ssn_kind": "us", "lessness": "x"}
    assert record(_tool_new_ssn="HUSH", **plain) == plain | hidden
    (fault,) = faults()
    assert "_tool_new_ssn" in fault.fault

    for again in (
        fault.cure,
        f"select rowcast.track('t', {option} => '{{ssn, _tool_new_ssn}}')",
        f"{track})",
    ):
        notices.clear()
        db.execute(again)
        assert (record(_tool_new_ssn="HUSH", **plain), faults()) == (plain | hidden, [])
    assert "_tool_new_ssn" in str(notices)

    db.execute(f"{track}, show => '{{_tool_new_ssn}}')")
    assert record(_tool_new_ssn="meant") == {"_tool_new_ssn": "meant"}


def test_whole_words_count_however_they_are_joined(db):
    for name, hidden, expected in [
        ("newSsn", "ssn", True),
        ("ssn2", "ssn", True),
        ("old SSN", "ssn", True),
        ("_new_taxid", "taxId", True),
        ("new_tax_id", "taxId", True),
        ("_new_номер", "номер", True),
        ("classname", "ssn", False),
        ("tax_rate", "tax_id", False),
        ("a_b", "(", False),
    ]:
        assert db.execute("select rowcast.is_named_after(%s, %s)", (name, [hidden])).fetchone() == (expected,)


def test_a_shadow_column_that_replaces_its_original_stays_hidden(db, record, faults):
    db.execute("select rowcast.track('t', exclude => '{ssn}'); alter table t add _tool_new_ssn text")
    db.execute("alter table t drop ssn; alter table t rename _tool_new_ssn to ssn")
    assert record(ssn="HUSH") == {}
    db.execute(faults()[0].cure)
    db.execute("alter table t rename ssn to number")
    assert record(number="HUSH", status="new") == {"status": "new"}


def test_a_copy_that_is_swapped_in_records_only_familiar_names(db, take, record, faults):
    db.execute(f"select rowcast.track('t', exclude => '{{ssn}}'); {COPY_WITH_TRIGGERS}")
    db.execute("alter table t rename to old; alter table copy rename to t")
    db.execute("alter table t rename ssn to number; alter table t add later text")
    assert record(status="new", number="HUSH", later="x") == {"status": "new"}
    (fault,) = faults()
    assert fault.table_name == "public.t"
    assert "It leaves out number, later. Track it again" in fault.fault

    db.execute(fault.cure)
    assert (record(status="new", number="HUSH"), faults()) == ({"status": "new"}, [])
    db.execute("insert into old values (1)")
    assert take() == []


def test_a_table_without_its_marks_records_only_familiar_names(db, record, faults):
    db.execute("select rowcast.track('t', exclude => '{ssn}'); drop domain rowcast.mark_1 cascade")
    db.execute("alter table t rename ssn to number; alter table t add later text")
    assert record(status="new", number="HUSH", later="x") == {"status": "new"}
    (fault,) = faults()
    assert "new names: later" in fault.fault
    db.execute(fault.cure)
    assert (record(status="new", number="HUSH"), faults()) == ({"status": "new"}, [])


def test_the_default_redaction_knows_codes_and_skips_booleans(db, take):
    secrets = [
        "hmac_key",
        "otp_code",
        "auth_code",
        "authorization_code",
        "code_verifier",
        "encrypted_value",
        "value",
    ]
    columns = ", ".join(f"{name} text default 'x'" for name in [*secrets, "postal_code"])
    db.execute(
        f"""create table api_keys ({columns}, password_set boolean default true);
            create table settings (value text default 'x'); select rowcast.track_schema('public');
            insert into api_keys default values; insert into settings default values"""
    )
    assert [e.data for e in take()] == [
        dict.fromkeys(secrets, "[redacted]") | {"postal_code": "x", "password_set": True},
        {"value": "x"},
    ]
    db.execute("alter table api_keys alter password_set type text; delete from api_keys")
    assert take()[0].data["password_set"] == "[redacted]"


@pytest.mark.anyio
async def test_a_worker_notes_a_shadow_column_that_no_write_has_met(db, settings, record):
    db.execute("select rowcast.track('t', exclude => '{ssn}'); alter table t add new_ssn text")
    async with open_database(settings) as database:
        await tidy(database)
    db.execute("alter table t rename new_ssn to number")
    assert record(number="HUSH", status="new") == {"status": "new"}


def test_a_renamed_secret_stays_hidden_after_an_option_has_named_it_once(db, record):
    db.execute(
        "alter table t add api_token text; select rowcast.track('t'); alter table t rename api_token to a"
    )
    db.execute("select rowcast.track('t', exclude => '{a}'); select rowcast.track('t')")
    assert record(a="HUSH") == {}


def test_an_allow_list_does_not_reveal_a_secret_that_was_renamed_on_a_copy(db, record):
    db.execute("alter table t add api_token text; select rowcast.track('t', include => '{id, api_token}')")
    db.execute(f"{COPY_WITH_TRIGGERS}; drop table t; alter table copy rename to t")
    db.execute("alter table t rename api_token to a; select rowcast.track('t', include => '{id, a}')")
    assert record(a="HUSH") == {}


def test_a_shadow_column_that_was_renamed_on_a_copy_is_not_revealed_by_tracking_again(db, record):
    track = "select rowcast.track('t', exclude => '{ssn}')"
    db.execute(f"{track}; alter table t add new_ssn text; select rowcast.refresh_captures()")
    db.execute(f"{COPY_WITH_TRIGGERS}; drop table t; alter table copy rename to t")
    db.execute(f"alter table t rename new_ssn to number; {track}")
    assert record(number="HUSH", status="new") == {"status": "new"}


@pytest.mark.parametrize("column", ["new_ssn", "password"])
@pytest.mark.parametrize("is_copied", [False, True])
def test_what_a_worker_has_seen_hidden_outlasts_rowcasts_rows(db, record, column, is_copied):
    track = "select rowcast.track('t', exclude => '{ssn}')"
    db.execute(f"{track}; alter table t add {column} text; select rowcast.refresh_captures()")
    if is_copied:
        db.execute(f"{COPY_WITH_TRIGGERS}; drop table t; alter table copy rename to t")
    db.execute(f"truncate rowcast.later_secrets, rowcast.trackings; alter table t rename {column} to number")
    for _ in range(2):
        db.execute(track)
        data = record(number="HUSH", status="new")
        assert (data["status"], "HUSH" in str(data)) == ("new", False)


def test_a_plain_later_column_is_recorded_by_tracking_again_after_rows_were_lost(db, record):
    track = "select rowcast.track('t', exclude => '{ssn}')"
    db.execute(f"{track}; alter table t add new_ssn text, add later text; select rowcast.refresh_captures()")
    db.execute(f"truncate rowcast.later_secrets; {track}")
    assert record(new_ssn="HUSH", later="x") == {"later": "x"}


def test_an_old_snapshot_keeps_out_a_shadow_column_that_was_renamed_since(db, connect, take):
    db.execute("select rowcast.track('t', exclude => '{ssn}')")
    writer = connect()
    writer.execute("begin isolation level repeatable read; select 1")
    db.execute("alter table t add new_ssn text; select rowcast.refresh_captures()")
    db.execute("alter table t rename new_ssn to number")
    writer.execute("insert into t (id, number) values (1, 'HUSH'); commit")
    assert [list(e.data) for e in take()] == [["id", "shop", "status", "ssn_kind"]]


def test_a_shadow_column_that_was_filled_while_muted_stays_hidden(db, record):
    db.execute("insert into t (id, ssn) values (0, 'HUSH'); select rowcast.track('t', exclude => '{ssn}')")
    db.execute(
        """select rowcast.mute(); alter table t add new_ssn text; update t set new_ssn = ssn;
           alter table t drop ssn; alter table t rename new_ssn to number"""
    )
    assert record(number="HUSH", status="new") == {"status": "new"}


@pytest.mark.parametrize(
    "option", ["exclude => '{ssn}'", "redact => '{ssn}'", "include => '{id, shop, status}'"]
)
def test_a_secret_that_takes_a_familiar_name_on_a_full_copy_stays_hidden(db, record, faults, option):
    db.execute(f"select rowcast.track('t', {option}, store_column => 'shop'); {COPY_WITH_TRIGGERS}")
    db.execute("alter table copy drop status; alter table copy rename ssn to status")
    db.execute("alter table t rename to old; alter table copy rename to t")
    assert record(shop="a", status="HUSH") == {"shop": "a"}
    (fault,) = faults()
    assert "It leaves out status" in fault.fault
    db.execute(fault.cure)
    assert (record(shop="a", status="HUSH"), faults()) == ({"shop": "a"}, [])
