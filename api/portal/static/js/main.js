// Starts the page, and shows the view that the address names.

import { currentAddress } from "../shared/lib/address.js";
import { expected } from "../shared/lib/api.js";
import { fill, h } from "../shared/lib/dom.js";
import { updateRelativeTimes } from "../shared/lib/format.js";
import { poll } from "../shared/lib/timing.js";
import { keepingFocus } from "../shared/ui/live.js";
import { api } from "./client.js";
import { brand, followLink, link } from "./link.js";
import { createMasthead } from "./masthead.js";
import { viewAt } from "./routes.js";
import { expiredLink, failure, loading, missingLink } from "./views/dead_ends.js";

// A view that comes sooner replaces the last one with no flash of "Loading…" in between.
const PATIENCE_MS = 300;

const main = h("main", { tabindex: -1 }, loading());
const masthead = createMasthead(main);
let visit = new AbortController();
let shownPath, admittedLink;

function nextVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

function show(view, path) {
  main.removeAttribute("aria-busy");
  keepingFocus(main, () => fill(main, view));
  document.title = `${view.querySelector("h1").textContent} · ${brand}`;
  // The first view leaves the focus alone, as the page around a frame may have it.
  if (shownPath && shownPath !== path && document.hasFocus()) main.focus({ preventScroll: true });
  if (shownPath !== path) scrollTo(0, 0);
  shownPath = path;
}

async function draw(event) {
  followLink();
  const [signal, address] = [nextVisit(), currentAddress()];
  if (!link) return shutOut(missingLink());
  main.setAttribute("aria-busy", "true");
  const isNewPage = address.path !== shownPath || admittedLink !== link;
  const slow = setTimeout(() => isNewPage && !signal.aborted && fill(main, loading()), PATIENCE_MS);
  let view;
  try {
    if (admittedLink !== link) await admit(link);
    if (signal.aborted) return;
    masthead.follow(address.path);
    view = await viewAt(address, signal);
  } catch (error) {
    view = failure(expected(error));
  } finally {
    clearTimeout(slow);
  }
  if (signal.aborted) return;
  show(view, address.path);
  if (event?.detail) view.querySelector(".page-header")?.after(event.detail);
  // Some views ask for nothing more, and would go on showing a secret after the link has ended.
  poll(signal, 30, () => api.get("/me").catch(expected));
}

async function admit(given) {
  const { readOnly, scopes } = await api.get("/me");
  // The team's own tokens would show its internal webhooks here, and create more of them.
  if (!scopes.includes("portal")) return shutOut(missingLink());
  given.readOnly = readOnly;
  admittedLink = given;
}

function shutOut(view) {
  visit.abort();
  admittedLink = null;
  masthead.follow(null);
  show(view, "shut out");
}

addEventListener("hashchange", draw);
addEventListener("refresh", draw);
addEventListener("linkended", () => {
  if (visit.signal.aborted) return;
  shutOut(expiredLink());
  // Only the allowed origins can be the parent, and the message holds nothing private.
  if (window !== parent) parent.postMessage({ type: "portal.expired" }, "*");
});
fill(document.body, masthead.element, main);
setInterval(updateRelativeTimes, 1000);
draw();
