import { refresh } from "../lib/address.js";
import { deliveryDetail } from "../parts/delivery_detail.js";
import { deliveryBadge } from "../parts/outcomes.js";
import { loadDelivery } from "../parts/owners.js";
import { live } from "../ui/live.js";
import { card, page } from "../ui/page.js";

export default async function delivery({ signal }, id) {
  const load = () => loadDelivery(id);
  const first = await load();
  const [noun, parent] = first.flowId
    ? ["Run", ["Flows", "/flows"]]
    : ["Delivery", ["Webhooks", "/webhooks"]];
  return live(signal, 2, load, (latest) =>
    page(
      { title: `${noun} of ${latest.eventType}`, parent, status: deliveryBadge(latest, latest.owner) },
      card({}, deliveryDetail(latest, refresh)),
    ),
  );
}
