import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from msgspec.structs import replace
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from rowcast.api.operations.log import emitting
from rowcast.api.rest.openapi import endpoints_of
from tests.adapters.targets.flow.making import make_flow, note

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
EXAMPLES = 6


@pytest.fixture
def settings(settings):
    """With no worker, the server's stub resolver and no exempt host, no generated URL can be dialled."""
    return replace(settings, allow_targets=(), max_subscriptions=1000)


def test_the_document_is_valid_and_lists_every_route(server):
    anyone = server.client_with(None)
    document = anyone.get("/schema").json()
    assert anyone.get("/schema/openapi.json").json() == document
    schemathesis.openapi.from_dict(document).validate()
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(endpoints_of(server.app))
    assert all(operation["summary"] for operation in operations)


@pytest.mark.timeout(300)
def test_generated_requests_get_the_documented_answers(server, api, db, subscribe, emit, drain, monkeypatch):
    monkeypatch.setattr(emitting, "RECEIPT_SECONDS", 0)
    emit(resource_id="1")
    drain()
    subscription = subscribe(target={"url": "https://crm.example.com/hook"})["id"]
    ping = api.post(f"/api/subscriptions/{subscription}/test").json()
    v1_webhook = subscribe(target={"url": "https://crm.example.com/v1"})["id"]
    v1_ping = api.post(f"/api/subscriptions/{v1_webhook}/test").json()
    known = {
        "/api/v1/webhooks/": {"id": f"wh_{v1_webhook}", "deliveryId": f"del_{v1_ping['delivery']['id']}"},
        "/api/v1/events/": {"topic": "infra.alerts"},
        "/api/flows/": {"id": make_flow(api, note())["id"]},
        "/api/subscriptions/": {"id": subscription},
        "/api/deliveries/": {"id": ping["delivery"]["id"]},
        "/api/events/{": {"id": ping["event"]["id"]},
        "/api/resources/": {"resource": "order", "id": "1"},
        "/api/stores/": {"id": "default"},
    }
    headers = {"Authorization": f"Bearer {server.token(operator=True)}"}
    schema = schemathesis.openapi.from_dict(api.get("/schema").json())
    operations = [result.ok() for result in schema.get_all_operations()]
    succeeded = set()

    def try_out(operation, mode):
        @hypothesis_settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def send(case):
            # Made-up stores and ids would stop nearly every request at a 404.
            for fields in case.query, case.body:
                if isinstance(fields, dict):
                    fields.pop("storeId", None)
            if case.query and "timeout" in case.query:
                case.query["timeout"] = 0
            for start, parameters in known.items():
                if operation.path.startswith(start) and case.path_parameters:
                    case.path_parameters.update({name: parameters[name] for name in case.path_parameters})
            answer = case.call(base_url=server.url, headers=headers, allow_redirects=False)
            case.validate_response(answer, checks=CHECKS)
            if answer.status_code < 300:
                succeeded.add(operation.label)

        send()

    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):
        # A stream never ends.
        if operation.path != "/api/events/stream":
            try_out(operation, schemathesis.GenerationMode.POSITIVE)
            if operation.body:
                try_out(operation, schemathesis.GenerationMode.NEGATIVE)
    assert len(succeeded) > 30
    assert {"PATCH /api/flows/{id}", "GET /api/v1/webhooks/{id}/deliveries"} <= succeeded
