import { go, href, path } from "../../shared/lib/address.js";
import { ApiError } from "../../shared/lib/api.js";
import { h } from "../../shared/lib/dom.js";
import { creator, editor } from "../../shared/lib/saving.js";
import { linkButton } from "../../shared/ui/buttons.js";
import { changesFrom, field, form, input } from "../../shared/ui/forms.js";
import { card, page } from "../../shared/ui/page.js";
import { api, loadEventTypes } from "../client.js";
import { eventChoice } from "../parts/event_choice.js";
import { headerRows } from "../parts/header_rows.js";
import { EDITED_ELSEWHERE } from "../wording.js";

const LONGEST_NAME = 80;
const BLANK = { name: "", topics: [], target: { url: "" }, headers: {} };

export default async function endpointForm(_, id) {
  const route = path`/subscriptions/${id}`;
  const [saved, types] = await Promise.all([id ? api.get(route) : BLANK, loadEventTypes()]);
  const url = input(saved.target.url, {
    class: "mono",
    inputmode: "url",
    autocapitalize: "none",
    placeholder: "https://example.com/webhooks",
  });
  const name = input(saved.name, { maxlength: LONGEST_NAME });
  const events = eventChoice(saved.topics, types);
  const headers = headerRows(saved.headers);
  const values = () => ({
    name: name.value.trim() || hostOf(url.value),
    topics: events.value(),
    target: { url: url.value.trim() },
    headers: headers.value(),
  });
  const initial = values();
  const save = id ? editor(route, saved, api) : creator("/subscriptions", api);

  async function onsubmit() {
    const given = values();
    if (!given.target.url)
      throw new ApiError({ error: "Enter the URL to send events to.", field: "target.url" });
    if (!given.topics.length) throw new ApiError({ error: "Choose at least one event.", field: "topics" });
    try {
      const result = await save(id ? changesFrom(initial, given) : given);
      go(path`/endpoints/${result.id}`);
    } catch (error) {
      throw error.status === 412 ? new ApiError({ error: EDITED_ELSEWHERE }) : error;
    }
  }

  const parent = id ? [saved.name, path`/endpoints/${id}`] : ["Endpoints", "/"];
  const fields = form(
    { submit: id ? "Save changes" : "Add endpoint", cancel: linkButton("Cancel", href(parent[1])), onsubmit },
    card(
      {},
      field("target.url", "URL", url, "A public HTTPS address that takes POST requests."),
      field("name", "Name", name, "Optional. It helps you to tell your endpoints apart."),
      events.element,
      headers.element,
    ),
  );
  return page({ title: id ? "Edit endpoint" : "Add an endpoint", parent }, h(".narrow", fields));
}

function hostOf(url) {
  return ((URL.canParse(url) && new URL(url).hostname) || "Endpoint").slice(0, LONGEST_NAME);
}
