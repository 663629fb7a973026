-- name: has_role
select from pg_roles where rolname = {text}

-- name: create_role
create role {name} login password {password}

-- name: has_database
select from pg_database where datname = {text}

-- name: create_database
create database {name} owner {name}
