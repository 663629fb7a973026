create or replace trigger note_routing_change after insert or delete or update of topic, filter, disabled_reason
on rowcast.aliases for each statement execute function rowcast.note_routing_change();
