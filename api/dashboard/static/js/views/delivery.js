import { path, refresh } from "../lib/address.js";
import { api } from "../lib/api.js";
import { deliveryBadge, deliveryDetail, loadOwners } from "../parts/deliveries.js";
import { live } from "../ui/live.js";
import { card, page } from "../ui/page.js";

export default async function delivery({ signal }, id) {
  const load = () => api.get(path`/deliveries/${id}`);
  const [first, owners] = await Promise.all([load(), loadOwners()]);
  const [noun, parent] = first.flowId
    ? ["Run", ["Flows", "/flows"]]
    : ["Delivery", ["Webhooks", "/webhooks"]];
  return live(signal, 2, load, (latest) =>
    page(
      { title: `${noun} of ${latest.eventType}`, parent, status: deliveryBadge(latest) },
      card({}, deliveryDetail(latest, owners, refresh)),
    ),
  );
}
