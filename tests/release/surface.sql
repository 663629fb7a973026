-- The facts about each function and view in schema rowcast. See surface.py.
with functions as (
    select p.*, 'sql function rowcast.' || p.proname as name
    from pg_proc p where p.pronamespace = 'rowcast'::regnamespace
), arguments as (
    select f.name, a.argument, format_type(a.type, null) as type, coalesce(a.mode, 'i') in ('o', 't') as is_output,
           row_number() over (partition by f.oid, coalesce(a.mode, 'i') in ('o', 't') order by a.place) as position,
           pg_get_function_arg_default(f.oid, a.place::integer) as fallback
    from functions f,
         unnest(coalesce(f.proallargtypes, f.proargtypes::oid[]), f.proargnames, f.proargmodes)
             with ordinality a (type, argument, mode, place)
), facts (name, fact) as (
    -- A second signature can make a call that leaves out arguments ambiguous.
    select name, format('has %s signature', count(*)) from functions group by name
    union all
    select name, format('returns %s%s', case when proretset then 'setof ' end, format_type(prorettype, null))
    from functions
    union all
    select name, 'is open to everyone' from functions where has_function_privilege('public', oid, 'execute')
    union all
    select name, format('%s %s %s at %s', case when is_output then 'gives' else 'takes' end, argument, type, position)
    from arguments
    union all
    select name, coalesce(argument || '=' || fallback, 'requires ' || argument) from arguments where not is_output
    union all
    select 'sql view rowcast.' || c.relname, format('has %s %s', a.attname, format_type(a.atttypid, null))
    from pg_class c join pg_attribute a on a.attrelid = c.oid
    where c.relnamespace = 'rowcast'::regnamespace and c.relkind = 'v'
)
select name, array_agg(fact) from facts where fact is not null group by name
