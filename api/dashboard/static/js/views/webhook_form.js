import { go, href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { creator, editor } from "../lib/saving.js";
import { session } from "../lib/session.js";
import { bearerField } from "../parts/bearer_input.js";
import { deliveryOptions } from "../parts/delivery_options.js";
import { filterField } from "../parts/filter_input.js";
import { matchPreview } from "../parts/match_preview.js";
import { enabledFields } from "../parts/subscribers.js";
import { topicInput } from "../parts/topic_input.js";
import { button, linkButton } from "../ui/buttons.js";
import { changesFrom, field, form, input, select } from "../ui/forms.js";
import { card, page } from "../ui/page.js";

const KINDS = { webhook: "A webhook", agent: "An agent" };

export default async function webhookForm({ query }, id) {
  const blank = {
    name: query.echo && "Echo",
    topics: [],
    enabled: true,
    target: { kind: "webhook", url: query.echo && session.echoUrl },
  };
  const [saved, vocabulary] = await Promise.all([
    id ? api.get(path`/subscriptions/${id}`) : blank,
    api.get("/events/vocabulary"),
  ]);
  const name = input(saved.name, { placeholder: "Orders to the CRM", maxlength: 80 });
  const topics = topicInput(saved.topics, vocabulary);
  const filter = filterField("filter", saved.filter, { examples: vocabulary.filters.examples });
  const target = targetFields(saved.target);
  const options = deliveryOptions(saved);
  const enabled = enabledFields(saved, "It gets matching events from the moment that you save.");
  const values = () => ({
    name: name.value,
    topics: topics.value(),
    filter: filter.value(),
    target: target.value(),
    ...enabled.value(),
    ...options.value(),
  });
  const initial = values();
  const save = id ? editor(path`/subscriptions/${id}`, saved) : creator("/subscriptions");

  async function onsubmit() {
    const result = await save(id ? changesFrom(initial, values()) : values());
    go(path`/webhooks/${result.id}`);
  }

  const parent = id ? [saved.name, path`/webhooks/${id}`] : ["Webhooks", "/webhooks"];
  const fields = form(
    {
      submit: id ? "Save changes" : "Create webhook",
      cancel: linkButton("Cancel", href(parent[1])),
      onsubmit,
    },
    card(
      {},
      field("name", "Name", name),
      field(
        "topics",
        "Topics",
        topics.element,
        "Event types, in which * stands for any resource or any verb.",
      ),
      filter.element,
    ),
    card({}, target.element, options.element, enabled.element),
  );
  const selection = () => ({ topics: topics.value(), busTopic: options.busTopic.value.trim() || null });
  return page(
    { title: id ? "Edit webhook" : "New webhook", parent },
    h(".with-aside", fields, matchPreview(fields, selection, filter)),
  );
}

function targetFields(saved) {
  const url = input(saved.url, {
    class: "mono",
    inputmode: "url",
    placeholder: "https://example.com/hooks/rowcast",
  });
  const kind = select(saved.kind, Object.entries(KINDS), { onchange: showBearer });
  const bearer = bearerField("target.bearer", saved.bearerSet);
  const useEcho = () => {
    url.value = session.echoUrl;
    url.dispatchEvent(new Event("input", { bubbles: true }));
  };

  function showBearer() {
    bearer.element.hidden = kind.value !== "agent";
  }

  showBearer();
  const echoHint = session.echoUrl && [
    "No endpoint yet?",
    button("Use the echo sink", useEcho, { look: "small quiet" }),
  ];
  return {
    element: [
      field("target.kind", "Send to", kind),
      field("target.url", "URL", url, echoHint),
      bearer.element,
    ],
    value: () => ({
      kind: kind.value,
      url: url.value,
      bearer: kind.value === "agent" ? bearer.value() : undefined,
    }),
  };
}
