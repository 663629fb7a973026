"""Tables with every awkward feature, and random transactions on them. ROWCAST_TEST_SEEDS=200 plays more."""

import os

import psycopg

SEEDS = range(int(os.environ.get("ROWCAST_TEST_SEEDS") or 2))
SCHEMA = """
create extension hstore;
create type mood as enum ('glad', 'sad');
create type span as (n int, length interval);
create domain positive as numeric check (value > 0);
create table customers (id int primary key, email text not null unique, shop text not null,
    dropped int, note text);
alter table customers drop dropped;
create table orders (
    id bigint generated always as identity primary key,
    customer_id int not null references customers on delete cascade on update cascade,
    total numeric not null default 0, doubled numeric generated always as (total * 2) stored);
create table lines (
    customer_id int references customers on delete cascade on update cascade, n int, amount int,
    order_id bigint references orders on delete set null, primary key (customer_id, n));
create table nodes (id int primary key, parent int references nodes on delete cascade on update
    cascade, rank int unique);
create table seats (id int primary key deferrable, holder text,
    "row" int unique deferrable initially deferred);
create table visits (id int, region int, t text, primary key (id, region)) partition by list (region);
create table visits_even partition of visits for values in (0, 2);
create table visits_odd partition of visits for values in (1);
create table "Odd %s ""Things"" {0}" (
    "the key" text primary key, "a%b {c}" float8, r real, n numeric, big bigint, at timestamptz,
        day date, span span,
    length interval, bytes bytea, cash money, doc jsonb, required jsonb not null default '{}',
        grid int[], words text[],
    days daterange, mood mood, price positive, code char(3), bits bit(3), tags hstore, yes boolean,
        address inet);
select rowcast.track('customers', store_column => 'shop');
select rowcast.track('"Odd %s ""Things"" {0}"', 'thing');
select count(rowcast.track(name)) from unnest('{orders, lines, nodes, seats, visits}'::regclass[]) name;
"""
THINGS = '"Odd %s ""Things"" {0}"'
TABLES = ("customers", "orders", "lines", "nodes", "seats", "visits", THINGS)
ODD_VALUES = {
    '"a%b {c}"': ["0.1", "NaN", "-Infinity", "5e-324", "1.7976931348623157e308"],
    "r": ["0.1", "3.4e38"],
    "n": ["1.10", "NaN", "1e-30", "123456789012345678901234567890.5"],
    "big": ["9007199254740993", "-9223372036854775808"],
    "at": ["2024-03-31 02:30:00.000001+05:45", "infinity", "0044-03-15 12:00+00 BC"],
    "day": ["2024-02-29", "-infinity"],
    "span": ['(1,"1 mon -2 days")', "(,)"],
    "length": ["-1 year 2 days -00:00:00.5", "36 hours"],
    "bytes": ["\\x00ff5c", ""],
    "cash": ["-1234.56", "0"],
    "doc": ['"text"', '{"a": [1.0, true, null]}', "[[1], []]", "1", "true", '"null"'],
    "required": ["null", '""', '{"é": "\\n"}'],
    "grid": ["{{1,2},{3,NULL}}", "{}"],
    "words": ['{"a,b","NULL",NULL,""}', '{"\\\\"}'],
    "days": ["[2024-01-01,)", "empty"],
    "mood": ["glad", "sad"],
    "price": ["0.01", "7"],
    "code": ["a", "abc"],
    "bits": ["101", "000"],
    "tags": ['"a\\"b"=>"\\\\", c=>NULL', ""],
    "yes": ["true", "false"],
    "address": ["10.0.0.0/8", "::1"],
}


def random_statement(rng):
    a, b = rng.sample(range(1, 7), 2)
    word = f"w{rng.randrange(1000)}"
    an_order = f"(select id from orders order by id offset {a - 1} limit 1)"
    odd = {
        name: "default" if rng.random() < 0.2 else f"$v${rng.choice(ODD_VALUES[name])}$v$"
        for name in rng.sample(list(ODD_VALUES), 12)
    }
    return rng.choice(
        [
            f"insert into customers values ({a}, '{word}', 'shop{b % 2}'), ({b}, '{word}b',"
            " 'shop0') on conflict do nothing",
            f"insert into customers select n, '{word}' || n, 'shop1' from generate_series(1, 4) n"
            " on conflict do nothing",
            f"update customers set note = '{word}' where id <= {a}",
            f"update customers set shop = 'shop{b % 3}' where id = {a}",
            f"update customers set id = {b} where id = {a}",
            f"delete from customers where id = {a}",
            f"update customers set id = 0 where id = {a}; update customers set id = {a} where id = {b};"
            f"update customers set id = {b} where id = 0",
            f"create temp table was as select id, email from customers where id in ({a}, {b});"
            f"update customers set email = 'parked' where id = {a};"
            f"update customers set email = (select email from was where id = {a}) where id = {b};"
            f"update customers set email = (select email from was where id = {b}) where id = {a};"
            " drop table was",
            f"insert into orders (customer_id, total) select id, {a}.50 from customers where id >= {b}",
            f"update orders set total = total + {a} where id % 2 = {b % 2}",
            f"update orders set customer_id = {b} where id = {an_order}",
            f"delete from orders where id = {an_order}",
            f"insert into lines select id, {b % 3}, {a % 2}, {an_order} from customers on conflict"
            " do nothing",
            f"update lines set amount = {a} where n = {b % 3}",
            f"delete from lines where customer_id = {a}",
            f"insert into nodes values ({a}, {b}, {rng.randrange(30)}), ({b}, {a}, null)",
            f"insert into nodes select {a}, (select min(id) from nodes), {b}",
            f"update nodes set parent = {b} where id = {a}",
            f"update nodes set id = {b} where id = {a}",
            "update nodes set rank = rank - 1",
            f"delete from nodes where id = {a}",
            f"insert into seats select {a}, 'h{b % 2}' where not exists (select from seats where id = {a})",
            f'update seats set "row" = (id + {a}) % 7',
            "update seats set id = 7 - id",
            "update seats set id = id % 6 + 1",
            f"delete from seats where id = {a}; insert into seats values ({a}, '{word}')",
            f"delete from seats where id = {a}",
            f"insert into visits values ({a}, {b % 3}, '{word}')",
            f"update visits set region = {b % 3} where id = {a}",
            f"delete from visits where id = {a}",
            f"insert into {THINGS} (\"the key\", {', '.join(odd)}) values ('k''{a % 3}',"
            f" {', '.join(odd.values())})",
            f"update {THINGS} set ({', '.join(odd)}) = ({', '.join(odd.values())})",
            f"delete from {THINGS} where \"the key\" = 'k''{a % 3}'",
        ]
    )


def write_at_random(db, rng, count):
    """Gives the statements that the constraints accepted. Call it inside a transaction."""
    accepted = []
    for statement in (random_statement(rng) for _ in range(count)):
        try:
            with db.transaction():
                db.execute(f"{statement}; set constraints all immediate")
                raise psycopg.Rollback
            db.execute(statement)
            accepted.append(statement)
        except psycopg.IntegrityError:
            pass
    return accepted


def copy_of(db, source="{table}"):
    """Every table's rows as Postgres prints them, which shows any difference in a value."""
    return {
        table: sorted(
            row for (row,) in db.execute(f"select x::text from {source.replace('{table}', table)} x")
        )
        for table in TABLES
    }
