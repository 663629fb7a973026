import { href, path } from "../../shared/lib/address.js";
import { h } from "../../shared/lib/dom.js";
import { linkButton } from "../../shared/ui/buttons.js";
import { live } from "../../shared/ui/live.js";
import { card, emptyState, notice, page, table } from "../../shared/ui/page.js";
import { loadEndpoints } from "../client.js";
import { brand, mayEdit } from "../link.js";
import { eventsOf, lastDelivery, stateBadge } from "../parts/endpoint_state.js";
import { VIEW_ONLY } from "./dead_ends.js";

export default async function endpoints({ signal }) {
  let first = await loadEndpoints();
  const actions = first.length > 0 && addButton("Add endpoint");
  const load = async () => {
    const latest = first ?? (await loadEndpoints());
    first = null;
    return latest;
  };
  const draw = (all) =>
    all.length ? table(["Endpoint", "Status", "Events", "Last delivery"], all.map(row)) : none();
  return page(
    { title: "Endpoints", lead: `The URLs on your servers that ${brand} sends events to.`, actions },
    !mayEdit() && notice("neutral", VIEW_ONLY),
    card({ flush: true }, await live(signal, 5, load, draw)),
  );
}

function addButton(label) {
  return mayEdit() && linkButton(label, href("/endpoints/new"), { icon: "plus", look: "primary" });
}

function none() {
  return emptyState(
    "webhooks",
    "No endpoints yet",
    `Give a URL and choose your events. ${brand} then sends each one there as it happens, and tries again if your server is down.`,
    addButton("Add your first endpoint"),
    h("a", { href: href("/event-types") }, "See which events there are"),
  );
}

function row(endpoint) {
  return [
    [
      h("a.row-link", { href: href(path`/endpoints/${endpoint.id}`) }, endpoint.name),
      h("span.subline", endpoint.target.url.split("?")[0]),
    ],
    stateBadge(endpoint),
    eventsOf(endpoint, 2),
    lastDelivery(endpoint),
  ];
}
