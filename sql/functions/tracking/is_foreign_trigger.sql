-- is_foreign_trigger(arguments, rules) -> boolean
-- Whether a trigger came in a dump of another database, where its function's number belongs to another table.
-- `arguments` is pg_trigger.tgargs. Release 1.0's triggers have none, and are not counted as foreign.
create or replace function rowcast.is_foreign_trigger(arguments bytea, rules rowcast.column_rules) returns boolean
language sql stable as $$
    select (arguments <> '' and arguments <> convert_to(rules.trigger_argument, 'UTF8') || decode('00', 'hex')) is true
$$;
