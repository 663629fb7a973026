import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, relativeTime } from "../lib/format.js";
import { can, ROUTING_SCOPES } from "../lib/session.js";
import { holdOf } from "../parts/holds.js";
import { errorWords } from "../parts/outcomes.js";
import { stateBadge } from "../parts/subscribers.js";
import { linkButton } from "../ui/buttons.js";
import { live } from "../ui/live.js";
import { badge, card, chips, emptyState, lacking, page, table } from "../ui/page.js";

export default async function webhooks({ signal }) {
  const draw = ({ subscriptions }) =>
    subscriptions.length
      ? table(["Name", "Status", "Topics", "Last delivery"], subscriptions.map(row))
      : noWebhooks();
  return page(
    {
      title: "Webhooks",
      lead: "Endpoints that get your events, signed and retried.",
      actions: newButton("New webhook"),
    },
    card({ flush: true }, await live(signal, 3, () => api.get("/subscriptions"), draw)),
  );
}

export function noWebhooks() {
  return emptyState(
    "webhooks",
    "No webhooks yet",
    "Choose the events that you care about, and where to send them.",
    newButton("Create a webhook"),
  );
}

export const publicBadge = () => badge("accent", "Public");
export const allStoresBadge = () => badge("accent", "All stores");

export function lastDelivery({ lastDeliveryAt, lastStatus, lastError, failureCount }) {
  if (!lastDeliveryAt) return h("span.muted", "None yet");
  return [
    // A broker gives no status, and a DELETE that finds nothing succeeds with a 404.
    badge(lastError ? "bad" : "good", lastStatus ?? (lastError ? "Failed" : "Delivered")),
    " ",
    h("span.muted", relativeTime(lastDeliveryAt)),
    lastError && !lastStatus && h("span.subline", errorWords(lastError)),
    failureCount > 1 && h("span.subline", `${count(failureCount)} failures in a row`),
  ];
}

function targetText({ kind, url, connection, topic }) {
  return url ? url.split("?")[0] : `${kind} · ${connection} · ${topic}`;
}

function newButton(label) {
  if (!can(...ROUTING_SCOPES)) return lacking(ROUTING_SCOPES, "Creating one");
  return linkButton(label, href("/webhooks/new"), { icon: "plus", look: "primary" });
}

function row(webhook) {
  return [
    [
      h("a.row-link", { href: href(path`/webhooks/${webhook.id}`) }, webhook.name),
      webhook.target.kind === "agent" && [" ", badge("accent", "Agent")],
      webhook.public && [" ", publicBadge()],
      webhook.allStores && [" ", allStoresBadge()],
      h("span.subline", targetText(webhook.target)),
    ],
    [stateBadge(webhook), webhook.heldReason && h("span.subline", holdOf(webhook))],
    [chips(webhook.topics), webhook.filter && h("span.subline", "Filtered")],
    lastDelivery(webhook),
  ];
}
