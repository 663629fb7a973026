-- choose_hidden_columns(tracking, earlier, relation, include, show) -> (redact, rules)
-- For `track`: the columns to redact and the new column rules, from the new options and from what the earlier
-- tracking, if there is one, hides now.
create or replace function rowcast.choose_hidden_columns(
    tracking rowcast.trackings, earlier rowcast.trackings, relation regclass, include text[], show text[],
    out redact text[], out rules rowcast.column_rules
)
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := rowcast.column_names(relation);
    earlier_rules constant rowcast.column_rules := rowcast.column_rules_of(earlier.id);
    -- The earlier tracking hid these without being told to, so the caller may not know to name them.
    kept constant text[] := earlier_rules.kept_excluded || earlier_rules.kept_redacted;
    caught constant text[] := case when earlier.redacts_by_name and tracking.redacts_by_name then earlier.redact end;
    kept_now constant text[] := rowcast.locate_columns(earlier.id, earlier_rules, relation, names, kept);
    caught_now constant text[] := rowcast.locate_columns(earlier.id, earlier_rules, relation, names, caught);
    -- If one of them can't be found, any column in doubt may be that one.
    keeps_doubtful constant boolean := exists (
        select from unnest(kept || caught, kept_now || caught_now) c (tracked, present)
        where present is null and array_position(names, tracked) is null and tracked <> all (earlier_rules.dropped))
        or (earlier_rules.table_oid <> relation and rowcast.lacks_noted_column(earlier.id, earlier_rules, relation, names));
    is_named boolean;
    c record;
begin
    redact := tracking.redact;
    rules.include := include;
    rules.show := coalesce(show, '{}');
    rules.not_secret := rules.show;
    rules.visible := '{}';
    rules.kept_excluded := '{}';
    rules.kept_redacted := '{}';
    rules.table_oid := relation;
    rules.names_by_number := names;
    rules.dropped := '{}';

    for c in
        select name, was.treatment, was.reason
        from unnest(names) with ordinality live (name, n) left join rowcast.classify_columns(earlier, relation) was using (name)
        where name is not null order by n
    loop
        is_named := (c.name = any (tracking.exclude || tracking.redact) or c.name <> all (include)) is true;
        if c.name = any (rules.show) then
            rules.visible := rules.visible || c.name;
        -- A kept column is kept even while an option hides it too, as the next call may leave that option out.
        elsif c.reason in ('derived', 'kept') or c.name = any (kept_now)
            or (keeps_doubtful and (c.reason = 'doubt' or c.reason = 'unlisted' and not is_named))
            -- So is a secret that the default redaction caught, and would not catch again under its present name.
            or (is_named and c.name = any (caught_now) and not rowcast.looks_secret(relation, c.name)
                and not rowcast.is_boolean(relation, c.name))
        then
            if c.treatment = 'redacted' or c.name = any (tracking.redact) then
                rules.kept_redacted := rules.kept_redacted || c.name;
            else
                rules.kept_excluded := rules.kept_excluded || c.name;
            end if;
        elsif is_named then
            continue;
        elsif tracking.redacts_by_name and (rowcast.looks_secret(relation, c.name)
            -- A secret that the default redaction caught stays caught, whatever it has been renamed to.
            or (earlier.redacts_by_name and (c.treatment = 'redacted' or c.name = any (caught_now))
                and not rowcast.is_boolean(relation, c.name)))
        then
            redact := redact || c.name;
        else
            rules.visible := rules.visible || c.name;
        end if;
    end loop;
end
$$;
