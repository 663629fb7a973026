// A list that is newest first, stays current, loads older pages, and whose rows open in place.

import { expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { keep, recall } from "../lib/places.js";
import { poll } from "../lib/timing.js";
import { actionButton, button } from "./buttons.js";
import { icon } from "./icons.js";
import { errorNotice } from "./page.js";

const POLL_SECONDS = 1.5;
const AIMING_MS = 1200;

/**
 * `load(before)` gives `{items, nextCursor}`, and `cells(item)` a row's summary. `detail(item, signal, reload)`
 * is what the row opens to, and its signal aborts when the row closes. `isStale()`, if given, is a
 * cheaper way to learn that loading again would change nothing.
 * The result has the list as `element`, its live switch as `control`, and `reload()`.
 */
export async function feed(signal, { kind, headings, load, cells, detail, empty, isStale = () => true }) {
  const [list, trouble, blank] = [h(".rows"), h(".outcome"), h("div", empty)];
  const [label, news] = [h("span.live-label"), h("span.news")];
  const heading = h(
    ".row-cells.row-headings",
    h("span"),
    headings.map((text) => h("span", text)),
  );
  const noneYet = h("p.muted", "Nothing matches among the most recent.");
  const outcome = h(".outcome");
  const footer = h(
    ".feed-footer",
    noneYet,
    outcome,
    actionButton("Load older", outcome, loadOlder, { look: "small" }),
  );
  const control = button([h("span.dot"), label, news], togglePause, { look: "small live-switch" });
  let rows = new Map();
  let shown, newest;
  let isPaused = false;
  let aimedAt = 0;

  // Rows must not move while someone reads one, or is about to click it.
  const isHeld = () => isPaused || list.querySelector(":scope > [open]") !== null;
  const shownItems = () => [...rows.values()].map((each) => each.item());
  list.addEventListener("pointermove", () => (aimedAt = Date.now()));
  list.addEventListener("toggle", drawControl, true);

  function show(page, { isArrival = false } = {}) {
    const known = rows;
    const rowOf = (item) =>
      known.get(item.id) ?? row(signal, cells, (...given) => detail(...given, reload), isArrival);
    rows = new Map(page.items.map((item) => [item.id, rowOf(item)]));
    for (const [id, each] of known) if (!rows.has(id)) each.remove();
    let next = null;
    for (const item of page.items.toReversed()) {
      const { element, update } = rows.get(item.id);
      if (!element.parentNode) list.insertBefore(element, next);
      update(item);
      next = element;
    }
    shown = page;
    heading.hidden = !rows.size;
    noneYet.hidden = rows.size > 0;
    footer.hidden = !page.nextCursor;
    blank.hidden = Boolean(rows.size || page.nextCursor);
    drawControl();
  }

  function drawControl() {
    const unseen = newest.items.filter((item) => !rows.has(item.id)).length;
    const mayBeMore = unseen === newest.items.length && newest.nextCursor;
    label.textContent = isHeld() ? "Go live" : "Live";
    news.textContent = isHeld() && unseen ? `${unseen}${mayBeMore ? "+" : ""} new` : "";
    control.title = isHeld() ? "Show the newest, and keep up" : "Hold the list still";
    control.classList.toggle("is-live", !isHeld());
  }

  function togglePause() {
    isPaused = !isHeld();
    if (isPaused) return drawControl();
    for (const { element } of rows.values()) element.open = false;
    show(newest);
  }

  async function loadOlder() {
    isPaused = true;
    const from = shown;
    const { items, nextCursor } = await load(from.nextCursor);
    if (shown === from) show({ items: [...shownItems(), ...items], nextCursor });
  }

  /** Open rows are drawn before this returns, so that the page is as tall as it was left. */
  async function returnTo(left) {
    isPaused = left.isPaused;
    show(left.page);
    for (const item of newest.items) rows.get(item.id)?.update(item);
    await Promise.all(left.openIds.map((id) => rows.get(id).open()));
    drawControl();
  }

  function heldState() {
    const openIds = [...rows.keys()].filter((id) => rows.get(id).element.open);
    return isHeld() && { page: { ...shown, items: shownItems() }, isPaused, openIds };
  }

  async function reload() {
    newest = await load();
    show(newest);
  }

  async function keepUp() {
    try {
      if (await isStale()) newest = await load();
      fill(trouble);
    } catch (error) {
      if (trouble.textContent !== expected(error).message) fill(trouble, errorNotice(error));
      return;
    }
    if (!isHeld() && Date.now() - aimedAt > AIMING_MS) return show(newest, { isArrival: true });
    for (const item of newest.items) rows.get(item.id)?.update(item);
    drawControl();
  }

  const left = recall(kind);
  await reload();
  if (left) await returnTo(left);
  keep(kind, signal, heldState);
  poll(signal, POLL_SECONDS, keepUp);
  return { element: h(`.feed.${kind}`, trouble, heading, list, blank, footer), control, reload };
}

function row(feedSignal, cells, detail, isArrival) {
  const [summary, body] = [h("summary.row-cells"), h(".row-body")];
  const element = h("details.row", { class: isArrival && "arrived", ontoggle }, summary, body);
  let item, opening;

  async function ontoggle() {
    if (element.open === Boolean(opening)) return;
    opening?.abort();
    opening = element.open ? new AbortController() : undefined;
    if (!opening) return fill(body);
    const signal = AbortSignal.any([feedSignal, opening.signal]);
    const content = await detail(item, signal);
    if (!signal.aborted) fill(body, content);
  }

  function open() {
    element.open = true;
    return ontoggle();
  }

  function update(latest) {
    if (item && (item === latest || stringify(item) === stringify(latest))) return;
    item = latest;
    fill(
      summary,
      icon("chevron"),
      cells(item).map((cell) => h("span.cell", cell)),
    );
  }

  function remove() {
    opening?.abort();
    element.remove();
  }

  return { element, open, update, remove, item: () => item };
}
