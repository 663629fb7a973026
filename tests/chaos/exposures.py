"""The same changes as public events. Updates need a lookup that fails at random, and the rest wait behind."""

from tests.chaos.checker import check_log

EXPOSURES = """
create function flaky(id int) returns int language plpgsql as $$
begin
    assert random() > 0.002;
    return id;
end $$;
create view account_details as select id, store as store_id, flaky(id) as detail from accounts;
select rowcast.expose('account.created', 'account.created', '{id, amount, write_id}');
select rowcast.expose('account.deleted', 'account.deleted', '{id, amount, write_id}');
select rowcast.expose(
    'account.updated', 'account.updated', '{id, amount, write_id, detail}', lookup => 'account_details');
"""
# One query for all stores, where REST would take a request for each.
PUBLIC_PAGE = """
select id, split_part(type, '.', 2), store_id,
       (data::jsonb -> 'id')::int, (data::jsonb -> 'amount')::int, (data::jsonb -> 'write_id')::bigint
from rowcast.public_events where id > %s order by id limit 2000
"""


def check_public_log(journal, timings, events, requests):
    """Each store by itself. A row that moves can overtake its old store's events, which a lookup holds."""
    faults = {}
    by_store = {}
    for place, items in enumerate((journal, events, requests)):
        for item in items:
            change = item if items is journal else item.change
            by_store.setdefault(change.store, ([], [], []))[place].append(item)
    for its_journal, its_events, its_requests in by_store.values():
        for kind, changes in check_log(its_journal, timings, its_events, its_requests).items():
            faults.setdefault(kind, []).extend(changes)
    return faults
