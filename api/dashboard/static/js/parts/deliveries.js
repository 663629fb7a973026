// Deliveries and runs in a list.

import { currentAddress, href } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { feed } from "../ui/feed.js";
import { live } from "../ui/live.js";
import { card, emptyState, linkGroup } from "../ui/page.js";
import { deliveryDetail } from "./delivery_detail.js";
import { deliveryBadge, resultOf } from "./outcomes.js";
import { loadDelivery, ownerName, withOwners } from "./owners.js";
import { resourceLabel } from "./resources.js";

/** Unless `selection` names one subscription or flow, each row shows which one it belongs to. */
export function deliveryFeed(signal, selection, empty) {
  const isMixed = !selection.subscriptionId && !selection.flowId;
  const subjectOf = (delivery) =>
    delivery.resourceId === null ? h("code.muted", delivery.eventId) : resourceLabel(delivery);
  return feed(signal, {
    kind: "deliveries",
    headings: ["Status", "Event", isMixed ? "To" : "About", "Result", "Attempts", "When"],
    empty,
    async load(before) {
      const { deliveries, nextCursor } = await api.get("/deliveries", { ...selection, before });
      return { items: await withOwners(deliveries), nextCursor };
    },
    cells: (delivery) => [
      deliveryBadge(delivery, delivery.owner),
      h("code", delivery.eventType),
      isMixed
        ? [ownerName(delivery.owner), delivery.resourceId !== null && [" · ", subjectOf(delivery)]]
        : subjectOf(delivery),
      h("span.muted", resultOf(delivery, delivery.owner)),
      h("span.muted", delivery.attempt),
      relativeTime(delivery.lastAttemptAt ?? delivery.createdAt),
    ],
    detail: ({ id }, whileOpen, reload) =>
      live(
        whileOpen,
        2,
        () => loadDelivery(id),
        (delivery) => deliveryDetail(delivery, reload),
      ),
  });
}

/** One subscriber's deliveries, with a status filter that is kept in the address. */
export async function deliveriesCard(signal, title, selection, emptyHint) {
  const { path: here, query } = currentAddress();
  // The API counts a cancelled run as delivered.
  const succeeded = selection.flowId ? "Ended" : "Succeeded";
  const statuses = { All: undefined, Pending: "pending", [succeeded]: "delivered", Failed: "failed" };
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
