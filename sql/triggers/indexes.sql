-- Workers build the rest of views/background_indexes.sql.
select rowcast.build_small_indexes();
