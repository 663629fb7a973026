import os
from pathlib import Path

import pytest

from rowcast.adapters.environment import read_settings
from rowcast.core.encryption import generate_key
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import SECRET_SETTINGS, variable_of

VALUES = {
    "outbound_proxy": "http://me:hunter2@proxy.example.com:3128",
    "smtp_url": "smtp://me:hunter2@mail.example.com",
    "encryption_keys": generate_key(),
}


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ROWCAST_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("name", SECRET_SETTINGS)
def test_a_secret_setting_is_read_from_its_file(name, tmp_path, monkeypatch):
    value, variable = VALUES.get(name, "postgresql://me:hunter2@db/shop"), variable_of(name)
    (tmp_path / "secret").write_text(f"{value}\r\n", encoding="utf-8-sig")
    monkeypatch.setenv(f"{variable}_FILE", str(tmp_path / "secret"))
    monkeypatch.setenv(variable, "")
    assert getattr(read_settings(), name) in (value, (value,))
    assert f"`{variable}_FILE`" in (Path(__file__).parents[2] / "docs/settings.md").read_text()

    monkeypatch.setenv(variable, value)
    with pytest.raises(InvalidInput, match=f"Set {variable} or {variable}_FILE, not both"):
        read_settings()


@pytest.mark.parametrize(
    ("content", "fault"),
    [(None, "No such file"), (b" \n", "is empty"), (b"\xff", "not UTF-8"), (b"x" * 70000, "64 KB")],
    ids=["missing", "empty", "binary", "large"],
)
def test_a_bad_file_is_named_by_its_variable(content, fault, tmp_path, monkeypatch):
    if content:
        (tmp_path / "hunter2").write_bytes(content)
    monkeypatch.setenv("ROWCAST_SMTP_URL_FILE", str(tmp_path / "hunter2"))
    with pytest.raises(InvalidInput, match=f"ROWCAST_SMTP_URL_FILE .*{fault}") as refusal:
        read_settings()
    assert "hunter2" not in refusal.value.message
