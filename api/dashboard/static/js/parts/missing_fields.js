// Notices about filters and flows that name a column which their tables no longer record.

import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { notice } from "../ui/page.js";

const MOST_NOTICES = 5;
const PAGES = { subscription: "/webhooks", flow: "/flows", function: "/functions" };
const NOUNS = { subscription: "webhook" };

/** For the subscriber with that id, or without one for the whole store. */
export async function missingFieldNotices(id) {
  const { missingFields } = await api.get("/missing-fields");
  const shown = missingFields.filter((each) => !id || each.id === id);
  return [
    shown.slice(0, MOST_NOTICES).map((each) => missingFieldNotice(each, Boolean(id))),
    shown.length > MOST_NOTICES && h("p.muted", `And ${shown.length - MOST_NOTICES} more like these.`),
  ];
}

function missingFieldNotice({ kind, id, name, field, tables }, isOwnPage) {
  const noun = NOUNS[kind] ?? kind;
  const label = PAGES[kind] ? h("a", { href: href(PAGES[kind] + path`/${id}`) }, name) : h("code", name);
  return notice("warn", [
    isOwnPage ? `This ${noun}` : [`The ${noun} `, label],
    " names the field ",
    h("code", field),
    `, which events of ${tables.join(", ")} don't have. The column may have been renamed, dropped or excluded.`,
  ]);
}
