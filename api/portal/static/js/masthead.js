// The brand and the navigation, above every view.

import { href } from "../shared/lib/address.js";
import { fill, h } from "../shared/lib/dom.js";
import { button } from "../shared/ui/buttons.js";
import { badge } from "../shared/ui/page.js";
import { brand, logo, mayEdit } from "./link.js";

const SECTIONS = {
  "/": "Endpoints",
  "/deliveries": "Deliveries",
  "/event-types": "Event types",
  "/verifying": "Verifying",
};

/** `follow(path)` marks the current section, or with null hides them all. */
export function createMasthead(main) {
  const links = Object.entries(SECTIONS).map(([path, label]) => h("a", { href: href(path) }, label));
  const tabs = h("nav.tabs", { "aria-label": "Main", hidden: true }, links);
  const access = h("span");

  function follow(path) {
    tabs.hidden = path === null;
    const current = links.findLast((each) => `#${path}`.startsWith(each.getAttribute("href")));
    for (const each of links) each.ariaCurrent = each === current ? "page" : null;
    fill(access, path !== null && !mayEdit() && badge("neutral", "View only"));
  }

  const element = h(
    "header.masthead",
    h(
      "div",
      button("Skip to content", () => main.focus(), { look: "skip" }),
    ),
    h(".identity", mark(), h("span.muted", "Webhooks"), access),
    tabs,
  );
  return { element, follow };
}

function mark() {
  const name = h("strong", brand);
  if (!logo) return name;
  const image = h("img", { src: logo, alt: "", onerror: () => image.remove(), onload });

  // A wide logo spells the name itself.
  function onload() {
    if (image.naturalWidth < 2 * image.naturalHeight) return;
    image.alt = brand;
    name.remove();
  }

  return [image, name];
}
