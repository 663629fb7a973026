// The fields that search the log.

import { href, path } from "../lib/address.js";
import { api, expected } from "../lib/api.js";
import { h, uniqueId } from "../lib/dom.js";
import { underField } from "../lib/refusals.js";
import { disclosure, field, input, setFieldError } from "../ui/forms.js";
import { timelineLink } from "./resources.js";
import { knownPatterns } from "./topic_input.js";

const FIELDS = {
  search: ["Search", { type: "search", placeholder: "An order number, an email, a word" }],
  type: ["Type", { class: "mono", placeholder: "order.*" }],
  filter: ["Filter", { class: "mono", placeholder: "data.total > 100" }],
  resource: ["Resource", { class: "mono", placeholder: "order" }],
  resourceId: ["Resource ID", { class: "mono", placeholder: "42" }],
  actor: ["Actor", { class: "mono", placeholder: "user:42" }],
  transactionId: ["Transaction", { class: "mono", placeholder: "88213" }],
  from: ["From", { type: "datetime-local", max: "9999-12-31T23:59" }],
  to: ["Before", { type: "datetime-local", max: "9999-12-31T23:59" }],
};
const ALWAYS_SHOWN = ["search", "type", "filter"];
const LONE_VALUE = /^("[^"]*"|'[^']*'|-?[\d.]+)$/;
const EVENT_ID = /^[0-7][0-9A-HJKMNP-TV-Z]{25}$/;

/** Gives `element`, `values()` by the API's names, and `blame(error)`. */
export function searchFields(query) {
  const all = Object.entries(FIELDS).map(([name, [label, attributes]]) => {
    const isTime = attributes.type === "datetime-local";
    const box = input(isTime ? localTime(query[name]) : query[name], attributes);
    // An address holds a time in UTC, so that it means the same to a colleague in another zone.
    const value = () => (isTime && box.value ? new Date(box.value).toISOString() : box.value.trim());
    return { name, box, value, element: field(name, label, box) };
  });
  const boxOf = (wanted) => all.find(({ name }) => name === wanted).box;
  const more = all.filter(({ name }) => !ALWAYS_SHOWN.includes(name));

  /** Shows the error at its field, and clears the others. Gives false if no field is its cause. */
  function blame(error) {
    const refused = all.find(({ name }) => name === error?.field?.split("[")[0]);
    for (const each of all) setFieldError(each.element, each === refused ? underField(error) : null);
    return Boolean(refused);
  }

  // Suggestions are a convenience, so the list doesn't wait for them.
  api.get("/events/vocabulary").then((vocabulary) => {
    suggest(
      boxOf("type"),
      knownPatterns(vocabulary).map(([pattern]) => pattern),
    );
    suggest(
      boxOf("resource"),
      vocabulary.resources.map((each) => each.resource),
    );
  }, expected);
  const grid = (fields) =>
    h(
      ".search-fields",
      fields.map((each) => each.element),
    );
  return {
    element: [
      grid(all.filter((each) => !more.includes(each))),
      disclosure(
        "Resource, actor, transaction and time",
        more.some((each) => each.value()),
        grid(more),
      ),
    ],
    values: () => Object.fromEntries(all.map(({ name, value }) => [name, value()])),
    blame,
  };
}

/** As a filter, a lone word or number is always true. Whoever types one there means to search for it. */
export function selectionOf(values) {
  if (!LONE_VALUE.test(values.filter)) return values;
  return { ...values, filter: "", search: `${values.search} ${values.filter}`.trim() };
}

/** Links to what has `text` as its id or key. An index finds those, however far back they lie. */
export async function shortcutsTo(text) {
  const key = text.replace(/^#|^"|"$/g, "");
  if (!key) return null;
  const { events } = await api.get("/events", { resourceId: key, limit: 20 });
  const resources = new Map(events.map((event) => [event.resource, event]));
  const links = [...resources.values()].map((event) =>
    timelineLink(event, `Timeline of ${event.resource} ${key}`),
  );
  if (EVENT_ID.test(key)) links.push(h("a", { href: href(path`/events/${key}`) }, "The event with this ID"));
  return links.length ? h(".shortcuts", links) : null;
}

function localTime(text) {
  const time = new Date(text);
  if (Number.isNaN(time.getTime())) return "";
  return new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, -1);
}

function suggest(box, values) {
  const list = h(
    "datalist",
    { id: uniqueId() },
    values.map((value) => h("option", value)),
  );
  box.setAttribute("list", list.id);
  box.after(list);
}
