import subprocess

from psycopg.conninfo import conninfo_to_dict

from rowcast.api.operations.operator.doctor import diagnose


def test_repacking_the_whole_database_records_nothing_and_sending_goes_on(
    db, create_extension, superuser_url, postgres_binaries, receiver, make_worker, drain, operate
):
    create_extension("pg_repack")
    db.execute("create table cards (id int primary key, pan text)")
    db.execute("select rowcast.track('cards', exclude => '{pan}')")
    db.execute("select rowcast.subscribe(name => 'CRM', topics => '{cards.*}', url => %s)", [receiver.url])
    db.execute("insert into cards values (1, 'HUSH')")
    drain()
    db.execute("insert into cards values (2, 'HUSH')")

    files = "select pg_relation_filenode('cards') as a, pg_relation_filenode('rowcast.subscribers') as b"
    before = db.execute(files).fetchone()
    login = {f"PG{name.upper()}": value for name, value in conninfo_to_dict(superuser_url).items()}
    subprocess.run([postgres_binaries / "pg_repack", db.info.dbname], env=login, check=True)
    assert not set(before) & set(db.execute(files).fetchone())

    db.execute("insert into cards values (3, 'HUSH')")
    make_worker()
    requests = receiver.wait_for(3)
    assert sorted(request.json()["subject"] for request in requests) == ["cards/1", "cards/2", "cards/3"]
    assert [each.text for each in operate(diagnose) if each.level == "fault"] == []
    logged = db.execute("select data from rowcast.events where resource = 'cards' order by id").fetchall()
    assert [each.data for each in logged] == [{"id": 1}, {"id": 2}, {"id": 3}]
