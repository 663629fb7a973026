// Deliveries and runs: in a list, and opened to their attempts.

import { currentAddress, href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, exactTime, relativeTime } from "../lib/format.js";
import { can } from "../lib/session.js";
import { actionButton, copyButton } from "../ui/buttons.js";
import { codeBlock } from "../ui/code.js";
import { feed } from "../ui/feed.js";
import { live } from "../ui/live.js";
import { badge, card, emptyState, facts, lacking, linkGroup, section, table } from "../ui/page.js";
import { actionSteps } from "./actions.js";

const PAGES = { subscription: "/webhooks", flow: "/flows", function: "/functions" };
const ERRORS = new Map([
  ["redirect", "Redirects are not followed"],
  ["timeout", "Timed out"],
  ["network", "Could not connect"],
  ["invalid_url", "The URL is not allowed"],
  ["missing", "Its event or target is gone"],
]);

export async function loadOwners() {
  const { subscribers } = await api.get("/subscribers");
  return new Map(subscribers.map((each) => [each.id, each]));
}

export const ownerOf = (delivery, owners) => owners.get(delivery.subscriptionId ?? delivery.flowId);
export const ownerName = (owner) => [
  owner?.name ?? "Unknown",
  owner?.deleted && h("span.muted", " (deleted)"),
];

export function deliveryBadge({ status, error, flowId, replacedBy }) {
  if (replacedBy) return badge("neutral", "Replaced");
  if (status === "delivered") return badge("good", flowId ? "Completed" : "Delivered");
  if (status === "failed") return badge("bad", "Failed");
  return error ? badge("warn", "Retrying") : badge("neutral", "Pending");
}

/** The result of an attempt, in words. */
export function answerOf({ responseStatus, error }) {
  const reason = ERRORS.get(error) ?? (error && !error.startsWith("http_") ? error : null);
  return [responseStatus && `HTTP ${responseStatus}`, reason].filter(Boolean).join(": ");
}

function waitOf({ nextAttemptAt }) {
  return new Date(nextAttemptAt) > Date.now() && ["Continues ", relativeTime(nextAttemptAt)];
}

function nextAttemptOf({ status, nextAttemptAt, mergedInto }, owner) {
  if (status !== "pending") return null;
  if (owner?.enabled === false) return "When it is resumed";
  if (mergedInto) return "With the delivery that it was merged into";
  if (!nextAttemptAt) return "After this resource's earlier event";
  return new Date(nextAttemptAt) > Date.now() ? exactTime(nextAttemptAt) : "When its turn comes";
}

/** Unless `selection` names one subscription or flow, each row shows which one it belongs to. */
export function deliveryFeed(signal, selection, empty) {
  const isMixed = !selection.subscriptionId && !selection.flowId;
  let owners = new Map();
  return feed(signal, {
    kind: "deliveries",
    headings: ["Status", "Event", isMixed ? "To" : "Event ID", "Result", "Attempts", "When"],
    empty,
    async load(before) {
      const { deliveries, nextCursor } = await api.get("/deliveries", { ...selection, before });
      if (deliveries.some((each) => !ownerOf(each, owners))) owners = await loadOwners();
      return { items: deliveries, nextCursor };
    },
    cells: (delivery) => [
      deliveryBadge(delivery),
      h("code", delivery.eventType),
      isMixed ? ownerName(ownerOf(delivery, owners)) : h("code.muted", delivery.eventId),
      h("span.muted", delivery.errorDetail ?? (answerOf(delivery) || waitOf(delivery))),
      h("span.muted", delivery.attempt),
      relativeTime(delivery.lastAttemptAt ?? delivery.createdAt),
    ],
    detail: ({ id }, whileOpen, reload) =>
      live(
        whileOpen,
        2,
        () => api.get(path`/deliveries/${id}`),
        (delivery) => deliveryDetail(delivery, owners, reload),
      ),
  });
}

/** One subscriber's deliveries, with a status filter that is kept in the address. */
export async function deliveriesCard(signal, title, selection, emptyHint) {
  const { path: here, query } = currentAddress();
  const statuses = { All: undefined, Pending: "pending", Succeeded: "delivered", Failed: "failed" };
  const choices = Object.entries(statuses).map(([label, status]) => [
    label,
    href(here, { status }),
    status === query.status,
  ]);
  const empty = query.status
    ? emptyState("inbox", "None with this status", "Choose All to see the rest.")
    : emptyState("inbox", `No ${title.toLowerCase()} yet`, emptyHint);
  const list = await deliveryFeed(signal, { ...selection, status: query.status }, empty);
  return card(
    { title, flush: true, actions: [linkGroup("segments", "Status", choices), list.control] },
    list.element,
  );
}

export function deliveryDetail(delivery, owners, onRetried) {
  const { id, eventId, attempts, replacedBy, mergedInto } = delivery;
  const linkTo = (other) => other && h("a", { href: href(path`/deliveries/${other}`) }, h("code", other));
  const owner = ownerOf(delivery, owners);
  const isWaiting = delivery.actions?.some(({ status }) => status === "waiting");
  const mayRetry = delivery.status !== "delivered" && !replacedBy && !isWaiting && !owner?.deleted;
  const attemptRow = (attempt) => [
    exactTime(attempt.at),
    h(`span.toned.${attempt.error ? "bad" : "good"}`, answerOf(attempt) || "Succeeded"),
    attempt.durationMs !== null && duration(attempt.durationMs),
  ];
  const details = facts({
    ID: h("span.copyable", h("a", { href: href(path`/deliveries/${id}`) }, h("code", id)), copyButton(id)),
    To:
      owner && !owner.deleted
        ? h("a", { href: href(`${PAGES[owner.kind]}/${owner.id}`) }, owner.name)
        : ownerName(owner),
    // The Events view has no public events.
    Event:
      can("events:read") && !owner?.public
        ? h("a", { href: href(path`/events/${eventId}`, delivery.storeId && { store: delivery.storeId }) }, h("code", eventId))
        : h("code", eventId),
    Created: exactTime(delivery.createdAt),
    "Replaced by": linkTo(replacedBy),
    "Merged into": linkTo(mergedInto),
    "Next attempt": nextAttemptOf(delivery, owner),
    Error: delivery.errorDetail && h("span.verbatim", delivery.errorDetail),
  });
  return h(
    ".columns",
    h(".stack", section("Details", details), mayRetry && retryControl(id, onRetried)),
    h(
      ".stack",
      delivery.actions && section("Actions", actionSteps(delivery.actions)),
      attempts.length > 0 &&
        section(
          "Attempts",
          h(".boxed", table(["Time", "Result", "Took"], attempts.toReversed().map(attemptRow))),
        ),
      delivery.responseBody && section("Response body", codeBlock(delivery.responseBody)),
    ),
  );
}

function retryControl(id, onRetried) {
  if (!can("settings:write")) return lacking(["settings:write"], "Retrying");
  const outcome = h(".outcome");
  const retry = async () => {
    await api.post(path`/deliveries/${id}/retry`);
    await onRetried();
  };
  return [
    h(".actions", actionButton("Retry now", outcome, retry, { icon: "retry", look: "small" })),
    outcome,
  ];
}
