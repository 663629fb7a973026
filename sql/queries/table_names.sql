-- name: tables
-- `fits` if the text names the table as SQL would read it, or letter for letter, since shells eat quotes.
-- The other rows are near misses, for the error message.
select format('%%I.%%I', nspname, relname) as name,
    exists (
        select from unnest(array[nspname || '.' || relname, format('%%I.%%I', nspname, relname)]
            || case when pg_table_is_visible(c.oid) then array[relname::text, quote_ident(relname)] end) spelling
        where spelling in (typed, replace(typed, '"', '')) or (spelling = lower(typed) and strpos(typed, '"') = 0)
    ) as fits
from pg_class c join pg_namespace n on n.oid = relnamespace, (select %(typed)s::text) given (typed)
where relkind in ('r', 'p', 'v', 'm', 'f')
    and lower(replace(relname, '"', ''))
        in (lower(replace(typed, '"', '')), lower(regexp_replace(replace(typed, '"', ''), '^[^.]*\.', '')))
order by 1
