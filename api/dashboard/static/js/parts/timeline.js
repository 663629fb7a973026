// One entry of a resource's timeline.

import { href, path } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { exactTime } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { badge, chips } from "../ui/page.js";
import { diff, gist } from "./diff.js";
import { CUT_EXPLANATION, toneOf } from "./events.js";
import { actorLabel, timelineLink } from "./resources.js";

const ICONS = { good: "plus", accent: "edit", bad: "trash", warn: "events" };

export function timelineStep(entry, resource) {
  const { id, event, occurredAt, aliases } = entry;
  const type = event?.type ?? `${resource}.truncated`;
  const tone = toneOf(type);
  const title = h("strong", type);
  return h(
    "li",
    h(`span.step-mark.${tone}`, icon(ICONS[tone])),
    h(
      "div",
      h(
        ".title-line",
        event ? h("a", { href: href(path`/events/${id}`) }, title) : title,
        event?.truncated && badge("warn", "Cut"),
        h("span.subline", exactTime(occurredAt), event && ` · ${actorLabel(event)}`),
      ),
      bodyOf(entry, resource),
      aliases.length > 0 && h("span.subline", "Also recorded as ", chips(aliases)),
      event?.truncated && h("span.subline", CUT_EXPLANATION),
    ),
  );
}

function bodyOf({ kind, event, earlierId }, resource) {
  if (kind === "truncated") return h("p", "A TRUNCATE emptied the table, which removed this row.");
  if (kind === "partition_truncated")
    return h("p", "A TRUNCATE emptied one partition. The log can't tell whether it held this row.");
  if (kind === "moved")
    return h("p", "Its key changed. Its history goes on under ", timelineLink(event), ".");
  return [
    event.changed.length ? diff(event) : h("span.cell", gist(event)),
    earlierId !== null &&
      h(
        "p",
        "Its key changed. Its earlier history is under ",
        timelineLink({ resource, resourceId: earlierId }),
        ".",
      ),
  ];
}
