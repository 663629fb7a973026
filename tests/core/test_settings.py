from pathlib import Path

import pytest

from rowcast.core.errors import InvalidInput
from rowcast.core.settings import TAKES, Settings, single_settings


def read(name, text):
    return getattr(Settings.from_environment({f"ROWCAST_{name.upper()}": text}), name)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *[("hold", word, True) for word in ("true", "Yes", "ON", "1", " true\r")],
        *[("hold", word, False) for word in ("False", "no", "off", "0", "")],
        ("event_retention_days", "Forever", None),
        ("event_retention_days", "0.5", 0.5),
        ("retry_schedule", "1, 2.5,30,", (1, 2.5, 30)),
        ("retry_schedule", '"1 2"', (1, 2)),
        ("allow_targets", "10.0.0.0/8, crm.internal", ("10.0.0.0/8", "crm.internal")),
        ("disable_after", "0", 0),
        ("log_level", "WARN", "warning"),
        ("sender", "Native", "native"),
        ("public_url", "https://example.com/rowcast/", "https://example.com/rowcast"),
        ("email_from", '"Shop" <shop@example.com>', '"Shop" <shop@example.com>'),
        ("email_from", "null", "null"),
    ],
)
def test_values_are_read_as_people_type_them(name, text, value):
    assert read(name, text) == value


@pytest.mark.parametrize("name", TAKES)
def test_an_error_names_the_variable_and_what_it_takes_but_not_the_value(name):
    with pytest.raises(InvalidInput) as refusal:
        read(name, "hunter2?")
    assert refusal.value.message == f"ROWCAST_{name.upper()} takes {TAKES[name]}."


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("event_retention_days", "0"),
        ("event_retention_days", "null"),
        ("delivery_retention_days", "forever"),
        ("disable_after", "nan"),
        ("retry_schedule", "60,-1"),
        ("retry_schedule", ","),
        ("pool_size", "2.5"),
        ("public_url", "events.example.com"),
    ],
)
def test_near_misses_are_refused(name, text):
    with pytest.raises(InvalidInput, match=name.upper()):
        read(name, text)


@pytest.mark.parametrize("name", sorted({field.name for field in single_settings()} - set(TAKES)))
def test_a_setting_without_advice_takes_any_text(name):
    assert "hunter2?" in read(name, "hunter2?")


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    assert [each.name for each in single_settings() if f"`ROWCAST_{each.name.upper()}`" not in page] == []
