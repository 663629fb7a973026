// What shows in place of a view. Each says what to do next.

import { href, refresh } from "../../shared/lib/address.js";
import { h } from "../../shared/lib/dom.js";
import { button, linkButton } from "../../shared/ui/buttons.js";
import { icon } from "../../shared/ui/icons.js";
import { card } from "../../shared/ui/page.js";
import { brand } from "../link.js";

export const VIEW_ONLY = `This link is for viewing only. To make changes, ask whoever manages your ${brand} account.`;

const home = () => linkButton("Go to your endpoints", href("/"));

export const loading = () => h(".loading", { role: "status" }, "Loading…");

export function missingLink() {
  const text = `This page needs a link that is made for you. Go to your ${brand} account, and open Webhooks there.`;
  return deadEnd("lock", `Open this from ${brand}`, text);
}

export function expiredLink() {
  const cure = window === top ? `open this page again from your ${brand} account` : "reload the page";
  return deadEnd("clock", "This link has expired", `Your webhooks aren't affected. To go on, ${cure}.`);
}

export const viewOnly = () => deadEnd("lock", "View only", VIEW_ONLY, home());

export function notFound() {
  return deadEnd("info", "Not found", "There is nothing at this address. It may have been deleted.", home());
}

export function failure({ status, message }) {
  if (status === 404) return notFound();
  return deadEnd("warning", "This page didn't load", message, button("Try again", refresh));
}

function deadEnd(iconName, title, text, next) {
  const content = h(".empty", h(".empty-icon", icon(iconName)), h("h1", title), h("p", text), next);
  return h(".dead-end", card({ flush: true }, content));
}
