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
import { diff } from "./diff.js";
import { deliveryBadge, resultOf } from "./outcomes.js";
import { ownerName, withOwners } from "./owners.js";
import { timelineLink } from "./resources.js";

export const CUT_EXPLANATION =
  "This event was too large or could not be represented, so some values are cut or missing.";

const TONES = new Map([
  ["created", "good"],
  ["updated", "accent"],
  ["deleted", "bad"],
  ["truncated", "bad"],
  ["erased", "bad"],
]);

export const toneOf = (type) => TONES.get(type.split(".")[1]) ?? "warn";
export const eventType = (type) => h(`code.event-type.${toneOf(type)}`, type);

export async function eventDetail(event, signal) {
  const { id, resource, resourceId } = event;
  return h(
    ".stack",
    event.truncated && notice("warn", CUT_EXPLANATION),
    event.table && event.type.endsWith(".truncated") && truncationNotice(event),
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
                : [`${resource} ${resourceId} · `, timelineLink(event, "Timeline")],
            Occurred: exactTime(event.occurredAt),
            "Alias of":
              event.aliasOf &&
              h("a", { href: href(path`/events/${event.aliasOf}`) }, h("code", event.aliasOf)),
            Actor: [event.actorName && `${event.actorName} · `, searchLink("actor", event.actor)],
            Table: event.table && h("code", event.table),
            Transaction: event.transactionId && [
              h("code", event.transactionId),
              " · ",
              searchLink("transactionId", event.transactionId, "Rest of the transaction"),
            ],
          }),
        ),
        event.context && section("Context", jsonBlock(event.context)),
        section("Deliveries", await deliveriesOf(id, signal)),
      ),
      section("JSON", jsonBlock(event)),
    ),
  );
}

function truncationNotice({ data }) {
  const emptied = data.partition ? `the partition ${data.partition}` : "the table";
  return notice("neutral", `A TRUNCATE emptied ${emptied}. Its rows get no events of their own.`);
}

function searchLink(name, value, label = h("code", value)) {
  return h("a", { href: href("/events", { [name]: value }) }, label);
}

function deliveriesOf(eventId, signal) {
  if (!can("settings:read")) return lacking(["settings:read"], "Seeing deliveries");
  return live(
    signal,
    3,
    async () => withOwners((await api.get("/deliveries", { eventId, limit: 200 })).deliveries),
    deliveryTable,
  );
}

function deliveryTable(deliveries) {
  if (!deliveries.length)
    return h(
      "p.muted",
      "No webhook or flow has a delivery of this event. A public event that is made from it has its own.",
    );
  const row = (delivery) => [
    h("a.row-link", { href: href(path`/deliveries/${delivery.id}`) }, ownerName(delivery.owner)),
    deliveryBadge(delivery, delivery.owner),
    resultOf(delivery, delivery.owner),
  ];
  return h(".boxed", table(["To", "Status", "Result"], deliveries.map(row)));
}
