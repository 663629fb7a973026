-- The shop's own tables. Nothing here knows of Rowcast: rowcast.toml says what is tracked.
create schema if not exists shop;

create table if not exists shop.products (
    id bigint generated always as identity primary key,
    sku text not null unique,
    title text not null,
    price numeric(10, 2) not null,
    stock integer not null
);

create table if not exists shop.orders (
    id bigint generated always as identity primary key,
    number text generated always as ('ORD-' || (1000 + id)::text) stored,
    -- Who sells it: one of the merchants who trade here, or 'default' for the shop itself.
    merchant_id text not null default 'default',
    email text not null,
    total numeric(12, 2) not null,
    status text not null default 'placed' check (status in ('placed', 'paid', 'shipped', 'delivered', 'refunded')),
    tracking_code text,
    card_token text,
    placed_on date not null default current_date,
    updated_at timestamptz not null default now()
);

create table if not exists shop.order_lines (
    id bigint generated always as identity primary key,
    order_id bigint not null references shop.orders on delete cascade,
    sku text not null,
    quantity integer not null,
    price numeric(10, 2) not null
);
create index if not exists order_lines_by_order on shop.order_lines (order_id);

-- Gives the merchants' webhooks an order's lines. With a type in place of JSON, the catalog can describe them.
do $$ begin
    create type shop.line as (sku text, quantity integer, price numeric);
exception when duplicate_object then null;
end $$;
create or replace view shop.order_payloads as
select o.id, o.merchant_id as store_id,
       array(select (sku, quantity, price)::shop.line from shop.order_lines where order_id = o.id order by id) as lines
from shop.orders o;

create table if not exists shop.returns (
    id bigint generated always as identity primary key,
    order_id bigint not null unique references shop.orders,
    reason text not null,
    status text not null default 'requested' check (status in ('requested', 'received'))
);

create table if not exists shop.pages (
    slug text primary key,
    title text not null,
    content jsonb not null,
    published boolean not null default false
);

-- Kept by the projection in app.py.
create table if not exists shop.revenue (
    day date primary key,
    orders integer not null,
    amount numeric not null
);

insert into shop.products (sku, title, price, stock) values
    ('KETTLE', 'Enamel kettle', 48.00, 20),
    ('MUG', 'Stoneware mug', 14.50, 40),
    ('GRINDER', 'Hand grinder', 89.90, 12),
    ('BEANS', 'Coffee beans, 1 kg', 27.25, 30),
    ('FILTERS', 'Paper filters', 4.95, 60)
on conflict do nothing;

insert into shop.pages (slug, title, content, published) values
    ('home', 'Welcome', '{"banner": {"text": "Fresh every week", "discount": 0}}', true),
    ('sale', 'Sale', '{"banner": {"text": "While stocks last", "discount": 10}}', false)
on conflict do nothing;
