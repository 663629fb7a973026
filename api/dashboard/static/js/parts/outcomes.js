// What became of a delivery, a run or an attempt, in words. `owner` is its entry of /api/subscribers.

import { h } from "../lib/dom.js";
import { exactTime, plural, relativeTime } from "../lib/format.js";
import { fromOne } from "../lib/refusals.js";
import { badge } from "../ui/page.js";

// Each must be true of every cause behind its code, as only the last attempt keeps its `errorDetail`.
const ERRORS = new Map([
  ["redirect", "Redirects are not followed"],
  ["timeout", "Timed out"],
  ["network", "Network error"],
  ["invalid_url", "The URL is not allowed"],
  ["missing", "Not sent"],
  ["template", "Could not be made from this event"],
  ["oauth", "No OAuth token"],
  ["rejected", "The broker refused it"],
  ["internal", "A fault in Rowcast"],
  ["invalid_action", "An action could not be filled in"],
  ["depth_limit", "Its chain of runs is too long"],
  ["exception", "The function raised an exception"],
  ["undecodable", "The event doesn't fit the function's type"],
  ["smtp_tls", "No trusted encryption to the mail server"],
  ["smtp_login", "No way to log in to the mail server"],
  ["smtp_settings", "The mail settings are missing or wrong"],
]);
const NOUNS = { subscription: "webhook", flow: "flow", function: "function" };

export const nounOf = (owner) => NOUNS[owner?.kind] ?? "webhook or flow";
const isAhead = (time) => new Date(time) > Date.now();

export function errorWords(error) {
  return ERRORS.get(error) ?? error.replace(/^http_/, "HTTP ").replace(/^smtp_/, "The mail server answered ");
}

/** The result of an attempt, in a few words. Empty for a success that has no HTTP status. */
export function answerOf({ responseStatus, error }) {
  const status = responseStatus && `HTTP ${responseStatus}`;
  const reason = error && errorWords(error);
  return [status, reason !== status && reason].filter(Boolean).join(": ");
}

/** Why the last attempt failed, or why it was given up without one. */
export function causeOf(delivery, owner) {
  const { error, errorDetail } = delivery;
  if (!error) return null;
  if (error === "missing" && !errorDetail)
    return owner?.deleted ? `Its ${nounOf(owner)} was deleted` : "Its event has expired or was erased";
  if (!errorDetail) return answerOf(delivery);
  // A run's detail starts with its action, and has only the code if there is no more to say.
  const [, index, rest] = errorDetail.match(/^actions\[(\d+)\] \(\w+\): (.*)$/s) ?? [];
  if (index) return `Action ${Number(index) + 1}: ${rest === error ? answerOf(delivery) : rest}`;
  return error === "internal" ? `${errorWords(error)}: ${errorDetail}` : fromOne(errorDetail);
}

export function deliveryBadge(delivery, owner) {
  const { status, error, flowId, replacedBy, dismissedAt, cancelledBy, refusedCount } = delivery;
  if (replacedBy) return badge("neutral", "Replaced");
  if (dismissedAt) return badge("neutral", "Dismissed");
  if (status === "failed") return badge("bad", "Failed");
  if (cancelledBy) return badge("neutral", "Cancelled");
  if (status === "delivered")
    return badge(refusedCount ? "warn" : "good", flowId ? "Completed" : "Delivered");
  if (owner?.deleted) return badge("bad", "Stopped");
  if (owner?.enabled === false) return badge("warn", "Paused");
  if (delivery.mergedInto) return badge("neutral", "Merged");
  if (delivery.waitsUntil) return badge("accent", "Waiting");
  if (owner?.heldUntil) return badge("warn", "Held");
  return error ? badge("warn", "Retrying") : badge("neutral", "Pending");
}

/** One line for a list. */
export function resultOf(delivery, owner) {
  const { status, cancelledBy, refusedCount, mergedInto, waitsUntil } = delivery;
  if (cancelledBy) return "A later event ended its wait";
  if (status === "delivered") {
    if (refusedCount) return `${plural(refusedCount, "recipient")} refused`;
    if (mergedInto) return "Merged into a later update";
    return answerOf(delivery) || (owner?.kind === "subscription" && "Accepted by the broker");
  }
  if (status === "failed") return causeOf(delivery, owner);
  if (owner?.deleted) return `Its ${nounOf(owner)} was deleted`;
  // A run that waits may still have the error of an earlier action, which has since succeeded.
  if (!waitsUntil && delivery.error) return causeOf(delivery, owner);
  if (owner?.enabled === false) return "Continues when it is resumed";
  if (mergedInto) return "Merged into a later update";
  if (isAhead(waitsUntil)) return ["Continues ", relativeTime(waitsUntil)];
  return owner?.heldUntil && ["Held until ", exactTime(owner.heldUntil)];
}

export function nextAttemptOf({ status, nextAttemptAt, mergedInto, attempt }, owner) {
  if (status !== "pending") return null;
  if (owner?.deleted) return `None, as its ${nounOf(owner)} was deleted`;
  if (owner?.enabled === false) return `When its ${nounOf(owner)} is resumed`;
  if (mergedInto) return "With the delivery that it was merged into";
  if (!nextAttemptAt) return "After this resource's earlier event";
  if (owner?.heldUntil > nextAttemptAt)
    return [exactTime(owner.heldUntil), h("span.muted", " at the earliest, as its webhook is held")];
  if (isAhead(nextAttemptAt)) return exactTime(nextAttemptAt);
  return owner?.batched && !attempt
    ? "When its batch is full, or has waited long enough"
    : "When its turn comes";
}
