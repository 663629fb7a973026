// What an update changed, down to the values inside JSON columns.

import { h } from "../lib/dom.js";
import { ExactNumber, stringify } from "../lib/json.js";

export function diff(event) {
  const row = ([name, before, after]) =>
    h(".diff-row", h("code", name), h("del", show(before, 2)), h("ins", show(after, 2)));
  return h(
    ".diff.boxed",
    h(".diff-row.diff-headings", h("span", "Field"), h("span", "Before"), h("span", "After")),
    changesOf(event).map(row),
  );
}

/** One line for a list: `status: "open" → "paid"`, or for other events the first fields. */
export function gist(event) {
  const brief = (value) => show(value).slice(0, 80);
  const entries = event.changed.length ? changesOf(event) : Object.entries(event.data ?? {});
  const entry = ([name, ...values], place) => [
    place > 0 && ", ",
    h("span.muted", `${name}: `),
    values.map(brief).join(" → "),
  ];
  return h("code", entries.slice(0, 4).map(entry));
}

const CUT = Symbol("cut");

function show(value, indent) {
  if (value === CUT) return "(cut)";
  return value === undefined ? "(absent)" : stringify(value, indent);
}

/** `[path, before, after]` for each value that differs. */
function changesOf({ changed, previous, data, truncated }) {
  // A field that was dropped to fit the event must not read as null.
  const valueIn = (row, name) => (truncated && !Object.hasOwn(row, name) ? CUT : (member(row, name) ?? null));
  return changed.flatMap((name) => {
    const [before, after] = [valueIn(previous, name), valueIn(data, name)];
    const inner = differences(name, before, after);
    // A redacted or cut value has changed, though it reads the same.
    return inner.length ? inner : [[name, before, after]];
  });
}

function differences(path, before, after) {
  const kind = containerOf(before);
  if (!kind || containerOf(after) !== kind) {
    return show(before) === show(after) ? [] : [[path, before, after]];
  }
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differences(
      kind === "array" ? `${path}[${key}]` : `${path}.${key}`,
      member(before, key),
      member(after, key),
    ),
  );
}

function containerOf(value) {
  if (typeof value !== "object" || value === null || value instanceof ExactNumber) return null;
  return Array.isArray(value) ? "array" : "object";
}

/** A row's field may be named like something that all objects inherit. */
function member(object, name) {
  return Object.hasOwn(object, name) ? object[name] : undefined;
}
