import { path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { eventDetail } from "../parts/events.js";
import { resourceLabel } from "../parts/resources.js";
import { card, page } from "../ui/page.js";

export default async function event({ signal }, id) {
  const found = await api.get(path`/events/${id}`);
  return page(
    { title: found.type, lead: resourceLabel(found), parent: ["Events", "/events"] },
    card({}, await eventDetail(found, signal)),
  );
}
