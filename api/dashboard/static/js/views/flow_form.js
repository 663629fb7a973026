import { go, href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { creator, editor } from "../lib/saving.js";
import { actionEditor } from "../parts/action_editor.js";
import { filterField } from "../parts/filter_input.js";
import { matchPreview } from "../parts/match_preview.js";
import { enabledFields } from "../parts/subscribers.js";
import { topicInput } from "../parts/topic_input.js";
import { linkButton } from "../ui/buttons.js";
import { changesFrom, field, form, input, select } from "../ui/forms.js";
import { card, page } from "../ui/page.js";

const BLANK = { trigger: { type: "event" }, actions: [], enabled: true };
const TRIGGERS = { event: "An event in the log", event_bus: "An event published to the bus" };

export default async function flowForm(_, id) {
  const [saved, vocabulary] = await Promise.all([
    id ? api.get(path`/flows/${id}`) : BLANK,
    api.get("/events/vocabulary"),
  ]);
  const name = input(saved.name, { placeholder: "Thank new customers", maxlength: 80 });
  const trigger = triggerFields(saved.trigger, vocabulary);
  const actions = actionEditor(saved.actions, vocabulary);
  const enabled = enabledFields(saved, "It runs for matching events from the moment that you save.");
  const values = () => ({
    name: name.value,
    trigger: trigger.value(),
    actions: actions.value(),
    ...enabled.value(),
  });
  const initial = values();
  const save = id ? editor(path`/flows/${id}`, saved) : creator("/flows");

  async function onsubmit() {
    const result = await save(id ? changesFrom(initial, values()) : values());
    go(path`/flows/${result.id}`);
  }

  const parent = id ? [saved.name, path`/flows/${id}`] : ["Flows", "/flows"];
  const when = card({}, field("name", "Name", name), trigger.element);
  const fields = form(
    {
      submit: id ? "Save changes" : "Create flow",
      cancel: linkButton("Cancel", href(parent[1])),
      submitsOnEnter: false,
      onsubmit,
    },
    when,
    card(
      {
        title: "Actions",
        lead: "They run in order. Text may hold paths into the event, such as {{data.email}}.",
      },
      actions.element,
    ),
    enabled.element,
  );
  return page(
    { title: id ? "Edit flow" : "New flow", parent },
    h(".with-aside", fields, matchPreview(when, trigger.selection, trigger.filter)),
  );
}

function triggerFields(saved, vocabulary) {
  const type = select(saved.type, Object.entries(TRIGGERS), { onchange: showOwnFields });
  const topics = topicInput(saved.topics ?? [], vocabulary);
  const busTopic = input(saved.topic, { class: "mono", placeholder: "infra.alerts" });
  const eventType = input(saved.eventType, { class: "mono", placeholder: "*" });
  const filter = filterField("trigger.filter", saved.filter, { examples: vocabulary.filters.examples });
  const logFields = field(
    "trigger.topics",
    "Topics",
    topics.element,
    "Event types, in which * stands for any resource or any verb.",
  );
  const busFields = h(
    ".field-row",
    field("trigger.topic", "Bus topic", busTopic),
    field("trigger.eventType", "Event type", eventType),
  );
  const isBus = () => type.value === "event_bus";
  const busType = () => eventType.value.trim() || "*";

  function showOwnFields() {
    [logFields.hidden, busFields.hidden] = [isBus(), !isBus()];
  }

  showOwnFields();
  return {
    element: [field("trigger.type", "Trigger", type), logFields, busFields, filter.element],
    filter,
    selection: () =>
      isBus() ? { topics: [busType()], busTopic: busTopic.value.trim() || null } : { topics: topics.value() },
    value: () => ({
      type: type.value,
      ...(isBus() ? { topic: busTopic.value.trim(), eventType: busType() } : { topics: topics.value() }),
      filter: filter.value(),
    }),
  };
}
