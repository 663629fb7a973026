// A list that is newest first, stays current, loads older pages, and whose rows open in place.

import { expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { poll } from "../lib/timing.js";
import { actionButton, button } from "./buttons.js";
import { icon } from "./icons.js";
import { keepingFocus } from "./live.js";
import { errorNotice } from "./page.js";

const POLL_SECONDS = 1.5;
const AIMING_MS = 1200;

/**
 * `load(before)` gives `{items, nextCursor}`; `cells(item)` a row's summary; `detail(item, reload)` what it opens to.
 * `isStale(newestItem)`, if given, is a cheaper way to learn that loading again would change nothing.
 * The result has the list as `element`, its live switch as `control`, and `reload()`.
 */
export async function feed(signal, { kind, headings, load, cells, detail, empty, isStale = () => true }) {
  const [list, footer, trouble, control] = [h(".rows"), h(".feed-footer"), h(".outcome"), h(".feed-control")];
  const heading = h(".row-cells.row-headings", h("span"), headings.map((text) => h("span", text)));
  const blank = h("div", empty);
  let rows = new Map();
  let newest = null;
  let isPaused = false;
  let hasOlder = false;
  let aimedAt = 0;

  // Rows must not move while someone reads one, or is about to click it.
  const isHeld = () => isPaused || hasOlder || list.querySelector(":scope > [open]") !== null;
  list.addEventListener("pointermove", () => (aimedAt = Date.now()));
  list.addEventListener("toggle", () => drawControl(), true);

  function show(items, nextCursor, { isArrival = false } = {}) {
    const known = rows;
    rows = new Map(items.map((item) => [item.id, known.get(item.id) ?? row(item, isArrival)]));
    for (const [id, { element }] of known) if (!rows.has(id)) element.remove();
    let next = null;
    for (const item of items.toReversed()) {
      const { element, update } = rows.get(item.id);
      if (!element.parentNode) list.insertBefore(element, next);
      update(item);
      next = element;
    }
    heading.hidden = !items.length;
    blank.hidden = Boolean(items.length || nextCursor);
    keepingFocus(footer, () => fill(footer, nextCursor && olderButton(items, nextCursor)));
  }

  function olderButton(items, cursor) {
    const loadOlder = async () => {
      hasOlder = true;
      const older = await load(cursor);
      show([...items, ...older.items], older.nextCursor);
      drawControl();
    };
    return [
      !items.length && h("p.muted", "Nothing matches among the most recent."),
      actionButton("Load older", trouble, loadOlder, { look: "small" }),
    ];
  }

  function row(item, isArrival) {
    const [summary, body] = [h("summary.row-cells"), h(".row-body")];
    const element = h("details.row", { class: isArrival && "arrived", ontoggle: drawBody }, summary, body);
    let drawn;

    async function drawBody() {
      if (!element.open) return fill(body);
      const content = await Promise.resolve(detail(item, reload)).catch((error) => errorNotice(expected(error)));
      if (element.open) keepingFocus(body, () => fill(body, content));
    }

    function update(latest) {
      item = latest;
      const text = stringify(item);
      if (text === drawn) return;
      drawn = text;
      fill(summary, icon("chevron"), cells(item).map((cell) => h("span.cell", cell)));
      if (element.open) drawBody();
    }

    return { element, update };
  }

  function drawControl() {
    const unseen = newest.items.filter((item) => !rows.has(item.id)).length;
    const news = unseen ? ` · ${unseen}${unseen === newest.items.length && newest.nextCursor ? "+" : ""} new` : "";
    const element = button([h("span.dot"), isHeld() ? `Paused${news}` : "Live"], togglePause, { look: "small" });
    element.classList.toggle("is-live", !isHeld());
    element.title = isHeld() ? "Show the newest, and keep up" : "Hold the list still";
    keepingFocus(control, () => fill(control, element));
  }

  function togglePause() {
    isPaused = !isHeld();
    if (!isPaused) {
      hasOlder = false;
      for (const { element } of rows.values()) element.open = false;
      show(newest.items, newest.nextCursor);
    }
    drawControl();
  }

  async function reload() {
    newest = await load();
    hasOlder = false;
    show(newest.items, newest.nextCursor);
    drawControl();
  }

  await reload();
  poll(signal, POLL_SECONDS, async () => {
    try {
      if (await isStale(newest.items[0])) newest = await load();
      fill(trouble);
    } catch (error) {
      if (trouble.textContent !== expected(error).message) fill(trouble, errorNotice(error));
      return;
    }
    if (isHeld() || Date.now() - aimedAt < AIMING_MS) for (const item of newest.items) rows.get(item.id)?.update(item);
    else show(newest.items, newest.nextCursor, { isArrival: true });
    drawControl();
  });
  return { element: h(`.feed.${kind}`, trouble, heading, list, blank, footer), control, reload };
}
