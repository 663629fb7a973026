import { href } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { can } from "../lib/session.js";
import { codeBlock } from "../ui/code.js";
import { live } from "../ui/live.js";
import { badge, card, emptyState, notice, table } from "../ui/page.js";

export const TRACK_EXAMPLE = "select rowcast.track('public.orders');";
const MOST_FAULTS = 5;

export async function trackedTablesCard(signal) {
  return card(
    { title: "Tracked tables", flush: true },
    await live(signal, 30, () => api.get("/tables"), draw),
  );
}

/** Only an operator is given `faults`, and each table's `options`. */
function draw({ tables, faults }) {
  if (!tables.length && !faults?.length) {
    return emptyState(
      "table",
      "No table is tracked",
      "Run this in your database, and every write becomes an event.",
      codeBlock(TRACK_EXAMPLE),
    );
  }
  const hasFaults = faults?.length > 0 || tables.some((each) => !each.healthy);
  return [
    hasFaults && h(".card-body", faults ? faultNotices(faults) : whereToLook()),
    table(["Table", "Resource", "Health"], tables.map(row)),
  ];
}

function row({ name, resource, healthy, options }) {
  return [
    [
      can("events:read") ? h("a.row-link", { href: href("/events", { resource }) }, name) : h("strong", name),
      options?.include && h("span.subline", `Includes only ${options.include.join(", ")}`),
      options?.exclude.length > 0 && h("span.subline", `Excludes ${options.exclude.join(", ")}`),
      options?.redact.length > 0 && h("span.subline", `Redacts ${options.redact.join(", ")}`),
      options?.withheld.length > 0 && h("span.subline", `Withholds ${options.withheld.join(", ")}`),
      options?.show.length > 0 && h("span.subline", `Shows ${options.show.join(", ")}`),
    ],
    h("code", resource),
    healthy ? badge("good", "Healthy") : badge("bad", "Faulty"),
  ];
}

function faultNotices(faults) {
  const one = ({ table: name, fault, cure, isWarning }) =>
    notice(isWarning ? "warn" : "bad", [h("strong", `${name}: `), fault, codeBlock(cure)]);
  return [
    faults.slice(0, MOST_FAULTS).map(one),
    faults.length > MOST_FAULTS &&
      h("p.muted", h("code", "rowcast doctor"), ` lists all ${faults.length} faults.`),
  ];
}

function whereToLook() {
  return notice("bad", [
    "A faulty table may be losing events. ",
    h("code", "rowcast doctor"),
    ", or an operator's login, shows why and how to mend it.",
  ]);
}
