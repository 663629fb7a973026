"""Describes all that programs can depend on, as a list of facts about each public name.

The facts are small enough that a compatible change only adds some. The exception is a fact that starts with
`requires`: losing one is compatible, and gaining one is not. This module also runs under past releases, so it
imports only what they all have.
"""

import importlib
import inspect
import json
import re
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
import msgspec
import psycopg
from litestar.testing import TestClient

import rowcast.api as api
from rowcast.api.cli import rowcast as command_line
from rowcast.api.rest import create_app

QUERIES = Path(__file__).with_name("surface.sql")


def describe(database_url, pyproject):
    surface = defaultdict(set)
    for part in (
        python_api(),
        django_api(),
        sql(database_url),
        routes(database_url),
        commands(),
        settings(),
        scripts(pyproject),
    ):
        for name, facts in part:
            surface[name].update(facts)
    return {name: sorted(facts) for name, facts in surface.items()}


def breaks(released, current):
    """Each way in which a program that was written for `released` could fail on `current`."""
    found = []
    for name, facts in released.items():
        if name not in current:
            found.append(f"{name} is gone")
            continue
        lost, gained = set(facts) - set(current[name]), set(current[name]) - set(facts)
        found += [f"{name} lost: {fact}" for fact in sorted(lost) if not fact.startswith("requires ")]
        found += [f"{name} newly {fact}" for fact in sorted(gained) if fact.startswith("requires ")]
    return found


def python_api(module=api, prefix="python"):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isfunction(value):
            yield f"{prefix} {name}", call_facts(value)
        elif inspect.isclass(value):
            yield from _class(f"{prefix} {name}", value)
        else:
            yield f"{prefix} {name}", []


def django_api():
    """Release 1.0 has none."""
    if Path(api.__file__).with_name("django").is_dir():
        yield from python_api(importlib.import_module("rowcast.api.django"), "django")


def _class(name, value):
    bases = [base for base in value.__mro__[1:-1] if base.__name__ in api.__all__ or base is Exception]
    yield name, [f"is a {base.__name__}" for base in bases]
    yield name, call_facts(value if issubclass(value, msgspec.Struct) else value.__init__)
    for member, each in inspect.getmembers(value):
        if not member.startswith("_") and inspect.isfunction(each):
            yield f"{name}.{member}", call_facts(each)
        elif not member.startswith("_") and isinstance(each, property):
            yield f"{name}.{member}", []


def call_facts(call):
    """Without annotations, whose spelling differs between Python versions."""
    if inspect.iscoroutinefunction(call):
        yield "is async"
    parameters = [each for each in inspect.signature(call).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"takes * from {position}" if each.kind is each.VAR_POSITIONAL else "takes **"
            continue
        if each.kind is not each.KEYWORD_ONLY:
            yield f"takes {each.name} at {position}"
        if each.kind is not each.POSITIONAL_ONLY:
            yield f"takes {each.name} by name"
        yield f"requires {each.name}" if each.default is each.empty else f"{each.name}={each.default!r}"


def sql(database_url):
    with psycopg.connect(database_url) as connection:
        return connection.execute(QUERIES.read_text()).fetchall()


def routes(database_url):
    app = create_app(api.Settings(database_url=database_url))
    for route in app.routes:
        for method in set(route.methods) - {"OPTIONS"}:
            yield _route_name(method, route.path), []
    with TestClient(app) as client:
        document = client.get("/schema").raise_for_status().json()
    components = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield from _operation(_route_name(method, path), operation, components)


def _route_name(method, path):
    return f"route {method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"


def _operation(name, operation, components):
    for scheme in operation["security"][:1]:
        yield name, ["requires a token", *(f"requires {scope}" for scope in scheme["token"])]
    query = [each for each in operation["parameters"] if each["in"] == "query"]
    yield name, [f"requires ?{each['name']}" for each in query if each["required"]]
    for each in query:
        yield (
            name,
            [f"takes ?{each['name']}: {kind}" for kind in _kinds(_forms([each["schema"]], components))],
        )
    for content in operation.get("requestBody", {}).get("content", {}).values():
        yield from _fields(f"{name} body", [content["schema"]], components, is_request=True)
    for status, answer in operation["responses"].items():
        if status.startswith("2"):
            yield name, [f"answers {status}"]
            for content in answer.get("content", {}).values():
                yield from _fields(f"{name} {status}", [content["schema"]], components, is_request=False)


def _forms(schemas, components):
    """The alternatives that these schemas allow, with references followed."""
    for schema in schemas:
        if "$ref" in schema:
            yield from _forms([components[schema["$ref"].rpartition("/")[2]]], components)
        elif "anyOf" in schema:
            yield from _forms(schema["anyOf"], components)
        else:
            yield schema


def _kinds(forms):
    return {str(kind) for form in forms for kind in form.get("enum", [form.get("type", "any")])}


def _fields(name, schemas, components, *, is_request):
    forms = list(_forms(schemas, components))
    if items := [form["items"] for form in forms if form.get("items")]:
        yield from _fields(f"{name}[]", items, components, is_request=is_request)
    objects = [form for form in forms if "properties" in form]
    if is_request and objects:
        required = set.intersection(*(set(form.get("required", [])) for form in objects))
        yield name, [f"requires {field}" for field in required]
    for field in {field for form in objects for field in form["properties"]}:
        inner = [form["properties"][field] for form in objects if field in form["properties"]]
        # An answer may stop being null, but a request must still be able to clear a field.
        kinds = _kinds(_forms(inner, components)) - (set() if is_request else {"null"})
        yield name, [f"{field}: {kind}" for kind in kinds]
        yield from _fields(f"{name}.{field}", inner, components, is_request=is_request)


def commands(name="rowcast", command=command_line):
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield (
        f"command {name}",
        [f"requires argument {n}" for n, each in enumerate(arguments, 1) if each.required],
    )
    for position, argument in enumerate(arguments, 1):
        yield f"command {name}", [f"takes argument {position}"]
        yield f"command {name}", [f"takes any number from {position}"] * (argument.nargs < 0)
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            yield f"command {name}", _option_facts(option)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from commands(f"{name} {inner}", command.get_command(context, inner))


def _option_facts(option):
    for flag in (*option.opts, *option.secondary_opts):
        yield flag if option.is_flag else f"{flag} VALUE"
        yield from (f"{flag} {choice}" for choice in getattr(option.type, "choices", ()))
        if option.required:
            yield f"requires {flag}"
        if option.multiple:
            yield f"{flag} repeats"
        if option.envvar:
            yield f"{flag} reads {option.envvar}"
        if not option.is_flag and isinstance(option.default, str | int | float):
            yield f"{flag}={option.default}"


def settings():
    for field in msgspec.structs.fields(api.Settings):
        choices = get_args(field.type) if get_origin(field.type) is Literal else ()
        facts = [f"is {field.default!r} by default", *(f"takes {choice}" for choice in choices)]
        yield f"setting ROWCAST_{field.name.upper()}", facts


def scripts(pyproject):
    project = tomllib.loads(Path(pyproject).read_text())["project"]
    for name, target in project["scripts"].items():
        yield f"script {name}", [f"runs {target}"]


if __name__ == "__main__":
    json.dump(describe(*sys.argv[1:]), sys.stdout)
