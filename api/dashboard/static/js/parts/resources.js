// How the resource and the actor of an event are named. A delivery has its event's resource too.

import { href, path } from "../lib/address.js";
import { h } from "../lib/dom.js";

export function resourceLabel({ resource, resourceId }) {
  return [h("span.muted", resource), resourceId !== null && ` ${resourceId}`];
}

/** A link's query. Only a delivery of a webhook for all stores has a `storeId`. */
export const inStore = (storeId) => (storeId ? { store: storeId } : {});

export function timelineLink({ resource, resourceId, storeId }, label = `${resource} ${resourceId}`) {
  return h("a", { href: href(path`/resources/${resource}/${resourceId}`, inStore(storeId)) }, label);
}

/** The id stays beside the name, as two people may share a name. */
export const actorLabel = ({ actor, actorName }) => (actorName ? `${actorName} (${actor})` : actor);
