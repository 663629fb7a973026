// Which view an address shows. A view is `async ({signal, query}, id) => element`, as in the dashboard.

import { mayEdit } from "./link.js";
import { notFound, viewOnly } from "./views/dead_ends.js";
import { deliveries, delivery } from "./views/deliveries.js";
import endpoint from "./views/endpoint.js";
import endpointForm from "./views/endpoint_form.js";
import endpoints from "./views/endpoints.js";
import eventTypes from "./views/event_types.js";
import verifying from "./views/verifying.js";

const ROUTES = [
  ["/", endpoints],
  ["/endpoints/new", endpointForm],
  ["/endpoints/*", endpoint],
  ["/endpoints/*/edit", endpointForm],
  ["/deliveries", deliveries],
  ["/deliveries/*", delivery],
  ["/event-types", eventTypes],
  ["/verifying", verifying],
];

export function viewAt({ path, query }, signal) {
  for (const [pattern, view] of ROUTES) {
    const match = path.match(`^${pattern.replace("*", "([\\w-]+)")}$`);
    if (!match) continue;
    return view === endpointForm && !mayEdit() ? viewOnly() : view({ signal, query }, match[1]);
  }
  return notFound();
}
