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
    email text not null,
    lines jsonb not null default '[]',
    total numeric(12, 2) not null,
    status text not null default 'placed' check (status in ('placed', 'paid', 'shipped', 'delivered', 'refunded')),
    tracking_code text,
    card_token text,
    placed_on date not null default current_date,
    updated_at timestamptz not null default now()
);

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
