// The catalog: every event that can be sent, with its fields and an example.

import { fill, h } from "../../shared/lib/dom.js";
import { jsonBlock } from "../../shared/ui/code.js";
import { input } from "../../shared/ui/forms.js";
import { icon } from "../../shared/ui/icons.js";
import { card, emptyState, page, section } from "../../shared/ui/page.js";
import { loadEndpoints, loadEventTypes } from "../client.js";
import { brand, mayEdit } from "../link.js";
import { testButton } from "../parts/test_event.js";

const SEARCH_FROM = 12;

export default async function eventTypes() {
  const [types, endpoints] = await Promise.all([loadEventTypes(), loadEndpoints()]);
  const heading = { title: "Event types", lead: `What ${brand} can tell your endpoints about.` };
  if (!types.length) {
    const text = `${brand} doesn't offer any yet. An endpoint that takes all events will get them once it does.`;
    return page(heading, card({ flush: true }, emptyState("events", "No event types yet", text)));
  }
  const rows = types.map((type) => row(type, endpoints));
  const list = h(".event-types", rows);

  function oninput({ target }) {
    const wanted = target.value.trim().toLowerCase();
    const found = rows.filter((each) => each.firstChild.textContent.toLowerCase().includes(wanted));
    fill(list, found.length ? found : emptyState("events", "No event type matches", "Try another word."));
  }

  const search = input("", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search the event types",
    oninput,
  });
  return page({ ...heading, actions: types.length >= SEARCH_FROM && search }, card({ flush: true }, list));
}

function row(type, endpoints) {
  const body = h(".row-body");
  const summary = h(
    "summary.row-cells",
    icon("chevron"),
    h("span.cell", h("code", type.type)),
    h("span.cell.muted", type.description),
  );
  return h(
    "details.row",
    { ontoggle: () => body.firstChild ?? fill(body, detail(type, endpoints)) },
    summary,
    body,
  );
}

function detail(type, endpoints) {
  const outcome = h(".outcome");
  const test =
    mayEdit() && testButton({ endpoints, types: [type], outcome, choosesEndpoint: true, look: "small" });
  return h(
    ".columns",
    h(
      ".stack",
      section(["Fields of ", h("code", "data.object")], h("dl.boxed.field-list", fieldsOf(type.schema))),
      test
        ? h(".actions", test)
        : mayEdit() && h("p.muted", "Once you have an endpoint, you can send it this example."),
      outcome,
    ),
    section("Example", jsonBlock(type.example)),
  );
}

/** Nested fields follow their parent, as `lines[].sku`. */
function fieldsOf({ properties = {} }, prefix = "") {
  return Object.entries(properties).map(([name, schema]) => [
    h("div", h("dt", h("code", prefix + name)), h("dd.muted", kindOf(schema))),
    fieldsOf(schema.items ?? schema, `${prefix}${name}${schema.items ? "[]" : ""}.`),
  ]);
}

function kindOf(schema) {
  const { type, format, items } = schema;
  const choices = schema.enum?.map((each) => JSON.stringify(each));
  const name = (each) => {
    if (each === "array" && items?.type) return `array of ${[items.type].flat()[0]}s`;
    return each === "string" && format ? `string (${format})` : each;
  };
  return (choices ?? [type ?? "any JSON"].flat().map(name)).join(" or ");
}
