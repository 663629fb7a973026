// A filter as text, in either spelling, with its error marked where the server's parser found it.

import { h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { fromOne } from "../lib/refusals.js";
import { field, jsonIn, setFieldError, textarea } from "../ui/forms.js";
import { icon } from "../ui/icons.js";

export function filterText(filter) {
  return typeof filter === "string" || !filter ? (filter ?? "") : stringify(filter, 2);
}

/** Gives the whole field as `element`, `value()`, and `showError(error)`. */
export function filterField(name, initial, { label = "Filter", examples } = {}) {
  const text = filterText(initial);
  const control = textarea(text, {
    class: "mono",
    rows: Math.min(Math.max(text.split("\n").length, 2), 10),
    placeholder: "data.total > 100",
  });
  const element = field(name, label, control, "Optional. An expression, or a JSON object of conditions.");

  function value() {
    if (!control.value.trim()) return null;
    // Never trimmed, so that the server's positions fit the text.
    return control.value.trimStart().startsWith("{") ? jsonIn(control, name) : control.value;
  }

  /** The server counts code points, and the browser UTF-16 units. */
  function around(position) {
    const characters = [...control.value];
    const before = characters.slice(0, position).join("");
    const [, culprit, after] = characters
      .slice(position)
      .join("")
      .match(/^(\w+|[=&|!<>]+|.?)(.*)$/su);
    return { before, culprit, after };
  }

  function selectAt(position) {
    const { before, culprit } = around(position);
    control.focus();
    control.setSelectionRange(before.length, before.length + culprit.length);
  }

  function showError({ message, position }) {
    if (position === undefined) return setFieldError(element, fromOne(message));
    const { before, culprit, after } = around(position);
    const attributes = { type: "button", title: "Go to the error", onclick: () => selectAt(position) };
    setFieldError(element, [
      message,
      h("button.marked", attributes, before, h("mark", culprit || " "), after),
    ]);
  }

  function use(filter) {
    control.value = filterText(filter);
    control.focus();
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }

  element.addEventListener("refused", ({ detail: error }) => {
    showError(error);
    if (error.position !== undefined) selectAt(error.position);
  });
  if (examples) element.append(exampleList(examples, use));
  return { element, value, showError };
}

function exampleList(examples, use) {
  const example = ({ filter, description }) =>
    h(
      "button",
      { type: "button", onclick: () => use(filter) },
      h("code", typeof filter === "string" ? filter : stringify(filter)),
      h("span.muted", description),
    );
  return h(
    "details.disclosure",
    h("summary", icon("chevron"), "Examples"),
    h(".examples", examples.map(example)),
  );
}
