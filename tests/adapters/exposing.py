"""Exposures, and the public log as it is stored."""

import json
from decimal import Decimal


def expose(db, type_="order.changed", topic="order.*", fields=("id", "status"), **more):
    named = "".join(f", {name} => %s" for name in more)
    db.execute(
        f"select rowcast.expose(%s, %s, %s::text[]{named})", [type_, topic, list(fields), *more.values()]
    )


def public_events(db, store="%"):
    query = "select * from rowcast.public_events where store_id like %s and not is_test order by id"
    return [
        row._replace(data=_decode(row.data), previous=_decode(row.previous))
        for row in db.execute(query, [store])
    ]


def _decode(text):
    return json.loads(text, parse_float=Decimal)


def findings(operate):
    from rowcast.api.operations.operator.doctor import diagnose

    return [each.text for each in operate(diagnose) if "exposure" in each.text or "lookup" in each.text]
