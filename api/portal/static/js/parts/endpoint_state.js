// How an endpoint is doing, and what it listens to.

import { h } from "../../shared/lib/dom.js";
import { exactTime, relativeTime } from "../../shared/lib/format.js";
import { badge, chips, notice } from "../../shared/ui/page.js";

export const takesAll = (topics) => topics.includes("*") || topics.includes("*.*");

export function stateBadge({ enabled, disabledReason, failureCount }) {
  if (!enabled) return disabledReason ? badge("bad", "Turned off") : badge("neutral", "Paused");
  return failureCount ? badge("warn", "Failing") : badge("good", "Active");
}

export function stateNotice({ enabled, disabledReason, heldReason, heldUntil }) {
  if (disabledReason) {
    const cause = disabledReason.includes("410 Gone") ? "answered 410 Gone" : "kept failing";
    return notice("bad", [
      h("strong", `We stopped sending, because this endpoint ${cause}. `),
      "Once it is fixed, resume it to get the events that it missed.",
    ]);
  }
  if (!enabled)
    return notice("neutral", "Nothing is sent while this endpoint is paused. Resume it to catch up.");
  if (heldReason === "retry_after") {
    return notice("warn", ["Your server asked us to wait. Sending goes on at ", exactTime(heldUntil), "."]);
  }
  if (!heldReason) return null;
  return notice(
    "warn",
    "Your server seems to be down, so we try one event at a time. The others wait, and follow once it answers.",
  );
}

export function eventsOf({ topics, filter }, most = Infinity) {
  const more = topics.length > most && h("span.muted.nowrap", ` and ${topics.length - most} more`);
  return [
    takesAll(topics) ? "All events" : [chips(topics.slice(0, most)), more],
    filter && h("span.subline", "Only those that meet a condition"),
  ];
}

export function lastDelivery({ lastDeliveryAt, lastStatus }) {
  if (!lastDeliveryAt) return h("span.muted", "None yet");
  return [
    relativeTime(lastDeliveryAt),
    h("span.muted.nowrap", ` · ${lastStatus ? `HTTP ${lastStatus}` : "No answer"}`),
  ];
}
