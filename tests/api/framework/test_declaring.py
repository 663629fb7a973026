import sys

import pytest

from rowcast.adapters.apps.extension import AppExtension
from rowcast.api import InvalidInput
from rowcast.api.cli.app_loading import load_app


def handler(event):
    pass


def generator(event):
    yield


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda app: app.on("order"), r"order\.\*"),
        (lambda app: app.on(handler), "Name the topics"),
        (lambda app: app.on("order.*", filter="data.a = 1"), "=="),
        (lambda app: app.on("order.*", timeout=0), "timeout takes seconds"),
        (lambda app: app.on("order.*", retries=True), "retries takes"),
        (lambda app: app.on("order.*", bus_topic="two words"), "bus topic"),
        (lambda app: app.on("order.*")(lambda event: None), "name takes"),
        (lambda app: app.on("order.*", name="none")(lambda: None), r"must take \(event\)"),
        (lambda app: app.on("order.*")(generator), "generator"),
        (lambda app: [app.on("order.*")(handler), app.on("page.*")(handler)], "two functions named handler"),
        (lambda app: app.projection("sums", "order.*")(handler), r"must take \(events, connection\)"),
        (lambda app: app.projection("sums", "order.*", batch_size=0), "batch_size takes"),
    ],
)
def test_a_bad_declaration_is_refused_where_it_stands(app, declare, message):
    with pytest.raises(InvalidInput, match=message):
        declare(app)


class Plain:
    pass


@pytest.mark.parametrize(
    ("annotation", "message"), [("Missing", "Missing"), (dict, "gets a list"), (list[Plain], "Plain")]
)
def test_an_annotation_that_cannot_work_is_refused_on_loading(app, annotation, message):
    @app.projection("sums", "order.*")
    def sums(events: annotation, connection: "NotImported"):  # noqa: F821
        pass

    with pytest.raises(InvalidInput, match=message):
        AppExtension(app)


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "hosted").mkdir()
    (tmp_path / "hosted/events.py").write_text("from rowcast.api import App\napp = App('found')\nother = 1\n")
    (tmp_path / "hosted/broken.py").write_text("\nimport not_installed\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield
    for name in ("hosted", "hosted.events"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("reference", ["hosted.events:app", "hosted.events", " ./hosted/events.py:app\n"])
def test_an_app_is_found_however_it_is_spelled(project, reference):
    assert load_app(reference).name == "found"


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("", "takes a module and a name"),
        ("../events:app", "takes a module and a name"),
        ("hosted.nothing:app", "There is no module hosted.nothing"),
        ("hosted.broken:app", r"broken\.py line 2: ModuleNotFoundError: .*not_installed"),
        ("hosted.events:ap", "does not exist. Try hosted.events:app"),
        ("hosted.events:other", "is of type int"),
    ],
)
def test_a_bad_reference_names_its_cause(project, reference, message):
    with pytest.raises(InvalidInput, match=message):
        load_app(reference)
