// What pages are made of.

import { href } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { fromOne } from "../lib/refusals.js";
import { icon } from "./icons.js";

/** `parent` is the `[label, path]` of the page above. */
export function page({ title, parent, status, lead, actions }, ...content) {
  return h(
    ".page",
    h(
      "header.page-header",
      h(
        ".page-heading",
        parent && h("a.breadcrumb", { href: href(parent[1]) }, icon("chevron"), parent[0]),
        h(".title-line", h("h1", title), status),
        lead && h("p.lead", lead),
      ),
      actions && h(".actions", actions),
    ),
    content,
  );
}

/** With `flush`, the content reaches the card's edges, as a list does. */
export function card({ title, lead, actions, flush }, ...content) {
  return h(
    "section.card",
    title &&
      h("header.card-header", h("div", h("h2", title), lead && h("p.muted", lead)), h(".actions", actions)),
    flush ? content : h(".card-body", content),
  );
}

export function section(title, ...content) {
  return h("section.section", h("h3", title), content);
}

/** Labels and values. A pair without a value is left out. */
export function facts(pairs) {
  const shown = Object.entries(pairs).filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    shown.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );
}

export function emptyState(iconName, title, text, ...next) {
  return h(".empty", h(".empty-icon", icon(iconName)), h("h3", title), h("p", text), next);
}

/** Tones are good, bad, warn and neutral. */
export function badge(tone, ...text) {
  return h(`span.badge.${tone}`, text);
}

export function notice(tone, text, ...actions) {
  return h(
    `.notice.${tone}`,
    { role: tone === "bad" ? "alert" : "status" },
    icon({ good: "check", neutral: "info" }[tone] ?? "warning"),
    h(".notice-text", text),
    actions,
  );
}

export const errorNotice = (error) => notice("bad", fromOne(error.message));

export function lacking(scopes, purpose) {
  return h("span.lacking", icon("lock"), `${purpose} needs a token with ${scopes.join(" and ")}.`);
}

export function chips(texts) {
  return h(
    "span.chips",
    texts.map((text) => h("code.chip", text)),
  );
}

/** `choices` is `[label, link, isCurrent]`. `kind` is "tabs" or "segments". */
export function linkGroup(kind, label, choices) {
  return h(
    `nav.${kind}`,
    { "aria-label": label },
    choices.map(([text, link, isCurrent]) =>
      h("a", { href: link, "aria-current": isCurrent && "true" }, text),
    ),
  );
}

export function table(headings, rows) {
  const cells = (row) => row.map((cell, index) => h("td", { "data-label": headings[index] }, h("div", cell)));
  return h(
    "table.table",
    h(
      "thead",
      h(
        "tr",
        headings.map((text) => h("th", { scope: "col" }, text)),
      ),
    ),
    h(
      "tbody",
      rows.map((row) => h("tr", cells(row))),
    ),
  );
}
