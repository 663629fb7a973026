import { currentAddress, go, href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { creator, editor } from "../lib/saving.js";
import { session } from "../lib/session.js";
import { deliveryOptions } from "../parts/delivery_options.js";
import { filterField } from "../parts/filter_input.js";
import { matchPreview } from "../parts/match_preview.js";
import { neededSecrets, presetPicker } from "../parts/presets.js";
import { requestOptions } from "../parts/request_options.js";
import { requestPreview } from "../parts/request_preview.js";
import { enabledFields } from "../parts/subscribers.js";
import { targetFields } from "../parts/target_fields.js";
import { topicInput } from "../parts/topic_input.js";
import { linkButton } from "../ui/buttons.js";
import { changesFrom, checkbox, field, form, input } from "../ui/forms.js";
import { card, page } from "../ui/page.js";

export default async function webhookForm({ query }, id) {
  const blank = {
    name: query.echo && "Echo",
    topics: [],
    enabled: true,
    target: { url: query.echo && session.echoUrl },
  };
  const [saved, vocabulary, offered] = await Promise.all([
    id ? api.get(path`/subscriptions/${id}`) : blank,
    api.get("/events/vocabulary"),
    !id && api.get("/presets"),
  ]);
  const parent = id ? [saved.name, path`/webhooks/${id}`] : ["Webhooks", "/webhooks"];
  const place = h(".with-aside", editorOf(saved, vocabulary, parent, []));
  const usePreset = (filled, secrets) =>
    fill(place, editorOf({ ...blank, ...filled }, vocabulary, parent, secrets));
  return page(
    { title: id ? "Edit webhook" : "New webhook", parent },
    offered && presetPicker(offered.presets, usePreset),
    place,
  );
}

/** The form and its previews. `saved` has an id if it exists, and otherwise holds the values to start from. */
function editorOf(saved, vocabulary, parent, unsetSecrets) {
  const { id } = saved;
  const name = input(saved.name, { placeholder: "Orders to the CRM", maxlength: 80 });
  const topics = topicInput(saved.topics, vocabulary);
  const filter = filterField("filter", saved.filter, { examples: vocabulary.filters.examples });
  const reach = reachFields(saved);
  const target = targetFields(saved.target, showOwnOptions);
  const [requests, options] = [requestOptions(saved), deliveryOptions(saved)];
  const secrets = neededSecrets(unsetSecrets);
  const enabled = enabledFields(saved, "It gets matching events from the moment that you save.");
  const values = () => ({
    name: name.value,
    topics: topics.value(),
    filter: filter.value(),
    target: target.value(),
    ...reach.value(),
    ...enabled.value(),
    ...options.value(),
    ...(target.isBroker() ? { headers: {} } : requests.value()),
  });
  const initial = values();
  const save = id ? editor(path`/subscriptions/${id}`, saved) : creator("/subscriptions");

  function showOwnOptions() {
    for (const element of [requests.element, ...options.forUrls]) element.hidden = target.isBroker();
  }

  async function onsubmit() {
    const given = values();
    await secrets.save(given.target.url);
    const result = await save(id ? changesFrom(initial, given) : given);
    go(path`/webhooks/${result.id}`);
  }

  showOwnOptions();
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
      reach.element,
    ),
    card({}, target.element, requests.element, options.element, enabled.element),
    secrets.element,
  );
  const request = requestPreview(() => {
    const { target: to, name: _, catchUp, allStores, ...rest } = values();
    return to.url?.trim() ? { ...rest, target: to } : null;
  });
  const selection = () => ({ topics: topics.value(), busTopic: options.busTopic.value.trim() || null });
  const aside = matchPreview(fields, selection, filter, { onMatch: request.show, isPublic: reach.isPublic });
  aside.append(request.element);
  return [fields, aside];
}

/** Which events a new webhook can get. That is fixed once it exists. */
function reachFields(saved) {
  const isPublic = checkbox("Public events only", saved.public, "As a customer's endpoint gets them.");
  const allStores = checkbox("All stores", false, "Later ones too. Only operators see this webhook.");
  const mayServeAll = session.identity.operator && (currentAddress().query.store ?? "default") === "default";
  return {
    element: !saved.id && [isPublic.element, mayServeAll && allStores.element],
    isPublic: () => isPublic.control.checked,
    value: () => ({
      ...(isPublic.control.checked && { public: true }),
      ...(allStores.control.checked && { allStores: true }),
    }),
  };
}
