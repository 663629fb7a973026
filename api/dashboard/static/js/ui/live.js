import { expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { poll } from "../lib/timing.js";
import { errorNotice } from "./page.js";

/** An element that shows `draw(await load())` and keeps it current. A failure shows in its place. */
export async function live(signal, seconds, load, draw) {
  const element = h(".live");
  let shown;

  async function update() {
    try {
      const data = await load();
      const text = stringify(data);
      if (text !== shown) keepingFocus(element, () => fill(element, draw(data)));
      shown = text;
    } catch (error) {
      if (expected(error).message !== shown) fill(element, errorNotice(error));
      shown = error.message;
    }
  }

  await update();
  poll(signal, seconds, update);
  return element;
}

/** Redraws an element, and moves the focus to the control that replaces the focused one. */
export function keepingFocus(element, redraw) {
  const controls = () => [...element.querySelectorAll("a, button, summary, [tabindex]")];
  const place = controls().indexOf(document.activeElement);
  redraw();
  controls()[place]?.focus({ preventScroll: true });
}
