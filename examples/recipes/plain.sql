-- After `rowcast migrate`:  psql "$ROWCAST_DATABASE_URL" -f plain.sql

-- In a migration. Calling track again replaces the options, so a later migration can change them.
begin;
create table orders (
    id bigint generated always as identity primary key,
    total numeric not null,
    card_token text
);
select rowcast.track('orders', resource => 'order', exclude => '{card_token}');
commit;

-- In a request. The actor ends with the transaction, so a pooled connection never passes it on.
begin;
select rowcast.set_actor('user:42', 'Ada');
insert into orders (total, card_token) values (19.90, 'tok_123');
commit;
