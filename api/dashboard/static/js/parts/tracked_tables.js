import { href } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { can, session } from "../lib/session.js";
import { codeBlock } from "../ui/code.js";
import { live } from "../ui/live.js";
import { badge, card, emptyState, notice, table } from "../ui/page.js";

export const TRACK_EXAMPLE = "select rowcast.track('public.orders');";
const MOST_FAULTS = 5;

export async function trackedTablesCard(signal) {
  const forOperators = emptyState(
    "lock",
    "For operators",
    "Tables are shared by all stores. To see them and their health, log in with a token from:",
    codeBlock("rowcast token create --operator"),
  );
  const maySee = session.identity.operator && can("settings:read");
  return card(
    { title: "Tracked tables", flush: true },
    maySee ? await live(signal, 30, () => api.get("/tables"), draw) : forOperators,
  );
}

function draw({ tables, faults }) {
  if (!tables.length && !faults.length) {
    return emptyState(
      "table",
      "No table is tracked",
      "Run this in your database, and every write becomes an event.",
      codeBlock(TRACK_EXAMPLE),
    );
  }
  const row = ({ name, resource, exclude, redact }) => [
    [
      can("events:read") ? h("a.row-link", { href: href("/events", { resource }) }, name) : h("strong", name),
      exclude.length > 0 && h("span.subline", `Excludes ${exclude.join(", ")}`),
      redact.length > 0 && h("span.subline", `Redacts ${redact.join(", ")}`),
    ],
    h("code", resource),
    faults.some((each) => each.table === name) ? badge("bad", "Faulty") : badge("good", "Healthy"),
  ];
  const faultNotice = (each) =>
    notice("bad", [h("strong", `${each.table}: `), each.fault, codeBlock(each.cure)]);
  return [
    faults.length > 0 &&
      h(
        ".card-body",
        faults.slice(0, MOST_FAULTS).map(faultNotice),
        faults.length > MOST_FAULTS &&
          h("p.muted", h("code", "rowcast doctor"), ` lists all ${faults.length} faults.`),
      ),
    table(["Table", "Resource", "Health"], tables.map(row)),
  ];
}
