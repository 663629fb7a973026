// An event in a list, and opened.

import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactTime } from "../lib/format.js";
import { can } from "../lib/session.js";
import { copyButton } from "../ui/buttons.js";
import { jsonBlock } from "../ui/code.js";
import { live } from "../ui/live.js";
import { facts, lacking, notice, section, table } from "../ui/page.js";
import { answerOf, deliveryBadge, loadOwners, ownerOf, ownerName } from "./deliveries.js";
import { diff } from "./diff.js";

const TONES = new Map([
  ["created", "good"],
  ["updated", "accent"],
  ["deleted", "bad"],
  ["truncated", "bad"],
  ["erased", "bad"],
]);

export const toneOf = (type) => TONES.get(type.split(".")[1]) ?? "warn";
export const eventType = (type) => h(`code.event-type.${toneOf(type)}`, type);

export function resourceLabel({ resource, resourceId }) {
  return [h("span.muted", resource), resourceId !== null && ` ${resourceId}`];
}

export async function eventDetail(event, signal) {
  const { id, resource, resourceId } = event;
  const timeline = href(path`/resources/${resource}/${resourceId}`);
  return h(
    ".stack",
    event.truncated &&
      notice(
        "warn",
        "This event was too large or could not be represented, so some values are cut or missing.",
      ),
    event.changed.length > 0 && section("Changed fields", diff(event)),
    h(
      ".columns",
      h(
        ".stack",
        section(
          "Details",
          facts({
            ID: h(
              "span.copyable",
              h("a", { href: href(path`/events/${id}`) }, h("code", id)),
              copyButton(id),
            ),
            Resource:
              resourceId === null
                ? resource
                : [`${resource} ${resourceId} · `, h("a", { href: timeline }, "Timeline")],
            Occurred: exactTime(event.occurredAt),
            Actor: searchLink("actor", event.actor),
            Table: event.table && h("code", event.table),
            Transaction: searchLink("transactionId", event.transactionId),
          }),
        ),
        event.context && section("Context", jsonBlock(event.context)),
        section("Deliveries", await deliveriesOf(id, signal)),
      ),
      section("JSON", jsonBlock(event)),
    ),
  );
}

function searchLink(name, value) {
  return h("a", { href: href("/events", { [name]: value }) }, h("code", value));
}

function deliveriesOf(eventId, signal) {
  if (!can("settings:read")) return lacking(["settings:read"], "Seeing deliveries");
  return live(
    signal,
    3,
    () => Promise.all([api.get("/deliveries", { eventId, limit: 200 }), loadOwners()]),
    deliveryTable,
  );
}

function deliveryTable([{ deliveries }, owners]) {
  if (!deliveries.length) return h("p.muted", "No webhook or flow has a delivery of this event.");
  const row = (delivery) => [
    h("a.row-link", { href: href(path`/deliveries/${delivery.id}`) }, ownerName(ownerOf(delivery, owners))),
    deliveryBadge(delivery),
    answerOf(delivery),
  ];
  return h(".boxed", table(["To", "Status", "Result"], deliveries.map(row)));
}
