-- classify_columns(tracking, relation) -> rows of (number, name, treatment, reason)
-- Decides what events show of each column that the table has now. No other function makes that decision.
-- `treatment` is shown, redacted or omitted. `reason` is null for a shown column, and otherwise one of these:
--   virtual      triggers can't read it
--   unlisted     it is not in `include`
--   option       `exclude` or `redact` names it, or the default redaction caught it at `track`
--   derived      it was added since `track`, and is named after a hidden column
--   kept         it was derived, and a later `track` kept it hidden
--   secret_name  the default redaction has caught it since `track`
--   doubt        it might be a hidden column under another name
create or replace function rowcast.classify_columns(tracking rowcast.trackings, relation regclass)
returns table (number integer, name text, treatment text, reason text)
language plpgsql stable strict rows 20 set search_path = pg_catalog, pg_temp set jit = off as $$
declare
    rules constant rowcast.column_rules := rowcast.column_rules_of(tracking.id);
    names constant text[] := rowcast.column_names(relation);
    is_numbered constant boolean := coalesce(rules.table_oid = relation, false);
    is_sure constant boolean := rowcast.can_identify_columns(tracking, rules, relation, names);
    virtual constant integer[] := array(select attnum from pg_attribute where attrelid = relation and attgenerated = 'v');
    excluded constant text[] := rowcast.locate_columns(tracking.id, rules, relation, names, tracking.exclude);
    redacted constant text[] := rowcast.locate_columns(tracking.id, rules, relation, names, tracking.redact);
    kept_excluded constant text[] := rowcast.locate_columns(tracking.id, rules, relation, names, rules.kept_excluded);
    kept_redacted constant text[] := rowcast.locate_columns(tracking.id, rules, relation, names, rules.kept_redacted);
    included text[] := rowcast.locate_columns(tracking.id, rules, relation, names, rules.include);
    -- The names that a later column can be derived from: those at `track`, and the present ones.
    excluded_names text[] := tracking.exclude || excluded || rules.kept_excluded || kept_excluded;
    redacted_names text[] := tracking.redact || redacted || rules.kept_redacted || kept_redacted;
    notes constant jsonb := rowcast.noted_columns(tracking.id, rules, relation, names, is_numbered, is_sure);
    misnamed constant text[] := case when is_numbered or is_sure then '{}'
                                     else rowcast.misnamed_columns(tracking, rules, relation, names) end;
    is_later boolean;
    may_derive boolean;
begin
    if not is_numbered then
        for n in 1 .. cardinality(included) loop
            included[n] := coalesce(included[n], case when rules.include[n] <> all (rules.dropped) then rules.include[n] end);
        end loop;
    end if;

    for n in 1 .. cardinality(names) loop
        continue when names[n] is null;
        number := n;
        name := names[n];
        is_later := case when is_numbered then rules.names_by_number[n] is null
                         else array_position(rules.visible, name) is null end;
        may_derive := is_later and array_position(rules.show, name) is null;

        treatment := 'omitted';
        reason := case
            when n = any (virtual) then 'virtual'
            when rules.include is not null and array_position(included, name) is null
                then case when name = any (rules.include) then 'doubt' else 'unlisted' end
            when name = any (excluded) then 'option'
            when name = any (kept_excluded || rules.kept_excluded) then 'kept'
            -- Without numbers, a column that has a hidden one's name is taken to be that column, if its mark is gone.
            when not is_numbered and name = any (tracking.exclude) and excluded[array_position(tracking.exclude, name)] is null
                then 'option'
            when may_derive and array_position(redacted || kept_redacted, name) is null
                and (is_numbered or name <> all (tracking.redact)) and rowcast.is_named_after(name, excluded_names)
                then 'derived'
            when name = any (excluded_names) then 'option'
            else notes -> name ->> 'omitted' end;

        if reason is null then
            treatment := 'redacted';
            reason := case
                when name = any (redacted) then 'option'
                when name = any (kept_redacted || rules.kept_redacted) then 'kept'
                when not is_numbered and name = any (tracking.redact) and redacted[array_position(tracking.redact, name)] is null
                    then 'option'
                when may_derive and rowcast.is_named_after(name, redacted_names) then 'derived'
                when name = any (redacted_names) then 'option'
                when notes -> name ? 'redacted' then notes -> name ->> 'redacted'
                when tracking.redacts_by_name and array_position(rules.not_secret, name) is null
                    and rowcast.looks_secret(relation, name) then 'secret_name' end;
            if reason = 'secret_name' then
                redacted_names := redacted_names || name;
            end if;
        end if;

        if reason is null then
            if is_sure or (not is_later and name = any (rules.visible) and name <> all (misnamed)) then
                treatment := 'shown';
            else
                treatment := 'omitted';
                reason := 'doubt';
            end if;
        end if;
        return next;
    end loop;
end
$$;
