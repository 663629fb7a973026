-- name: has_role
select from pg_roles where rolname = {text}

-- name: create_role
-- By default a role's tables go into the schema of its own name, which for a role `rowcast` would be Rowcast's.
create role {name} login password {password};
alter role {name} set search_path = public

-- name: has_database
select from pg_database where datname = {text}

-- name: create_database
create database {name} owner {name}
