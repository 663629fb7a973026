"""Checks for filters, aliases and flows that name a column which is gone."""

from collections import defaultdict
from collections.abc import AsyncIterator

from rowcast.api.operations.log.missing_fields import MissingField, find_missing_fields
from rowcast.api.operations.operator.doctor.findings import Finding, Installation, format_names


async def check_named_fields(installation: Installation) -> AsyncIterator[Finding]:
    # One renamed column can affect thousands of subscriptions, so each field gets one finding.
    readers: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for each in await find_missing_fields(installation.connection, None):
        readers[each.field, format_names(each.tables)].append(_describe(each))
    for (field, tables), names in readers.items():
        yield Finding(
            "warning",
            f'Events of {tables} have no field "{field}", which is named by {format_names(names)}.',
            "The column may have been renamed, dropped or excluded. It reads as null until you edit what "
            "names it. Then replay the events that were missed.",
        )


def _describe(missing: MissingField) -> str:
    if missing.kind == "alias":
        return f"the alias {missing.name}"
    store = f" in store {missing.store_id}" if missing.store_id else ""
    return f"the {missing.kind} {missing.name}{store} ({missing.id})"
