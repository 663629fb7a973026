"""Writes a log of any age straight into the tables, as a matcher would have long ago."""

from datetime import UTC, datetime, timedelta
from itertools import islice

from rowcast.core.events.ids import BEFORE_ALL_IDS, new_id, rising_ids


def days_ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def ids_at(days, count):
    return list(islice(rising_ids(BEFORE_ALL_IDS, days_ago(days)), count))


def add_events(db, days, count=1, store="default", type="order.created"):
    ids = ids_at(days, count)
    values = {"ids": ids, "store": store, "type": type, "at": days_ago(days), "count": count}
    db.execute("insert into rowcast.stores values (%(store)s, %(store)s) on conflict do nothing", values)
    db.execute(
        """insert into rowcast.event_types values (%(store)s, %(type)s, %(count)s, 0, '0', %(at)s)
           on conflict do nothing""",
        values,
    )
    db.execute(
        """insert into rowcast.event_log (id, transaction_id, occurred_at, store_id, type, resource,
                                          resource_id, actor, data, changed, previous, truncated)
           select id, '1', %(at)s, %(store)s, %(type)s, split_part(%(type)s, '.', 1),
                  id, 'db:test', '{}', '{}', '{}', false
           from unnest(%(ids)s::text[]) id""",
        values,
    )
    return ids


def add_subscription(db, store="default"):
    return db.execute(
        """insert into rowcast.subscribers (id, kind, store_id, name, topics, target_kind, url)
           values (%s, 'subscription', %s, 'crm', '{order.*}', 'webhook', 'https://crm.example.com/hook')
           returning id""",
        [new_id(), store],
    ).fetchone()[0]


def add_pending(db, subscription, events):
    ids = ids_at(0, len(events))
    db.execute(
        """insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type)
           select d.id, %s, e.store_id, e.id, e.type
           from unnest(%s::text[], %s::text[]) d (id, event_id)
           join rowcast.event_log e on e.id = d.event_id""",
        [subscription, ids, events],
    )
    return ids


def add_finished(db, subscription, events, days, finished_days=None):
    ids = ids_at(days, len(events))
    db.execute(
        """insert into rowcast.finished_deliveries
               (id, subscriber_id, store_id, event_id, event_type, created_at, finished_at, status, attempt)
           select d.id, %s, e.store_id, e.id, e.type, %s, %s, 'delivered', 1
           from unnest(%s::text[], %s::text[]) d (id, event_id)
           join rowcast.event_log e on e.id = d.event_id""",
        [subscription, days_ago(days), days_ago(finished_days or days), ids, events],
    )
    return ids


def column(db, query, *parameters):
    return [row[0] for row in db.execute(query, parameters or None)]
