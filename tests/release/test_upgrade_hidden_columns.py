"""What upgrading does to the hidden columns of a table that release 1.0 tracked."""

import pytest

from rowcast.adapters.postgres.migrator import migrate
from tests.release.releases import Release


@pytest.fixture
def database_url(make_database):
    return make_database()


def test_shadow_columns_are_hidden_at_once_and_the_new_default_waits_for_track(
    db, database_url, install_release
):
    def record():
        db.execute("insert into t values ('1', 'us', '2', true, '1'); delete from t")
        return db.execute("select data::jsonb from rowcast.inbox order by position desc").fetchone()[0]

    install_release(Release("1.0.0")).cli("migrate")
    track = "select rowcast.track('t', exclude => '{ssn}')"
    db.execute(f"create table t (ssn text, ssn_kind text, otp_code text, password_set boolean); {track}")
    db.execute("alter table t add new_ssn text")
    assert "new_ssn" in record()

    migrate(database_url)
    assert record() == {"ssn_kind": "us", "otp_code": "2", "password_set": "[redacted]"}
    db.execute(track)
    assert record() == {"ssn_kind": "us", "otp_code": "[redacted]", "password_set": True}
