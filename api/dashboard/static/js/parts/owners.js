// The webhooks, flows and functions that deliveries belong to.

import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";

const PAGES = { subscription: "/webhooks", flow: "/flows", function: "/functions" };

export async function loadOwners() {
  const { subscribers } = await api.get("/subscribers");
  return new Map(subscribers.map((each) => [each.id, each]));
}

/** Gives each its `owner`, read afresh: a pause, a hold or a deletion changes what a delivery is waiting for. */
export async function withOwners(deliveries) {
  const owners = deliveries.length ? await loadOwners() : null;
  return deliveries.map((each) => ({ ...each, owner: owners.get(each.subscriptionId ?? each.flowId) }));
}

export async function loadDelivery(id) {
  const [delivery] = await withOwners([await api.get(path`/deliveries/${id}`)]);
  return delivery;
}

export const ownerName = (owner) => [
  owner?.name ?? "Unknown",
  owner?.deleted && h("span.muted", " (deleted)"),
];

export function ownerLink(owner) {
  if (!owner || owner.deleted) return ownerName(owner);
  return h("a", { href: href(`${PAGES[owner.kind]}/${owner.id}`) }, owner.name);
}
