// The recent events that a form's topics and filter would have matched, checked by the server while typing.

import { api, expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, relativeTime } from "../lib/format.js";
import { afterTyping } from "../lib/timing.js";
import { card, emptyState } from "../ui/page.js";
import { gist } from "./diff.js";
import { eventType } from "./events.js";
import { resourceLabel } from "./resources.js";

const SHOWN = 8;

/**
 * Watches the element `inputs`. `selection()` gives `{topics, busTopic}`, and `filter` is a `filterField`.
 * `onMatch` gets the newest match after each check, or nothing. While `isPublic()`, the log says nothing of use.
 */
export function matchPreview(inputs, selection, filter, { onMatch, isPublic } = {}) {
  const [body, tally] = [h("div"), h("span.muted", { role: "status" })];
  const element = h("aside", card({ title: "Recent matches", actions: tally, flush: true }, body));

  async function check(isLatest = () => true) {
    element.hidden = Boolean(isPublic?.());
    if (element.hidden) return;
    try {
      const { topics, busTopic } = selection();
      const asked = { topics: topics.length ? topics : null, busTopic, filter: filter.value(), limit: SHOWN };
      const { events, scanned } = await api.post("/filters/check", asked);
      if (!isLatest()) return;
      onMatch?.(events[0]);
      fill(tally, events.length > 0 && `Newest ${events.length}`);
      const reason = scanned
        ? `None of the last ${count(scanned)} events with these topics passes the filter.`
        : "The log has no event with these topics yet.";
      fill(
        body,
        events.length ? h("ul.matches", events.map(match)) : emptyState("events", "No recent match", reason),
      );
    } catch (error) {
      if (!isLatest()) return;
      const isOfFilter = /^(trigger\.)?filter/.test(expected(error).field);
      if (isOfFilter) filter.showError(error);
      onMatch?.();
      fill(tally);
      fill(
        body,
        emptyState(
          "warning",
          "Nothing to show yet",
          isOfFilter ? "Mend the filter to see what it matches." : error.message,
        ),
      );
    }
  }

  inputs.addEventListener("input", afterTyping(check));
  check();
  return element;
}

function match(event) {
  return h(
    "li",
    h("span.cell", eventType(event.type), h("span.muted", " · "), resourceLabel(event)),
    h("span.muted", relativeTime(event.occurredAt)),
    h("span.cell", gist(event)),
  );
}
