import { href, path } from "../../shared/lib/address.js";
import { linkButton } from "../../shared/ui/buttons.js";
import { card, emptyState, page } from "../../shared/ui/page.js";
import { api, loadEndpoints } from "../client.js";
import { deliveriesCard, deliveryDetail } from "../parts/deliveries.js";

export async function deliveries({ signal }) {
  const empty = emptyState(
    "inbox",
    "No deliveries yet",
    "Each event that is sent to one of your endpoints appears here.",
    linkButton("Go to your endpoints", href("/")),
  );
  return page(
    { title: "Deliveries", lead: "What was sent to your endpoints, and how they answered." },
    await deliveriesCard(signal, null, empty),
  );
}

export async function delivery({ signal }, id) {
  const [{ eventType, subscriptionId }, all] = await Promise.all([
    api.get(path`/deliveries/${id}`),
    loadEndpoints(),
  ]);
  const endpoint = all.find((each) => each.id === subscriptionId);
  return page(
    { title: `Delivery of ${eventType}`, parent: ["Deliveries", "/deliveries"] },
    card({}, await deliveryDetail(signal, id, endpoint)),
  );
}
