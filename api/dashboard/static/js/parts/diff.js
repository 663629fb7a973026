// What an update changed, down to the values inside JSON columns.

import { h } from "../lib/dom.js";
import { ExactNumber, member, stringify } from "../lib/json.js";

export function diff({ changed, previous, data }) {
  const rows = changed.flatMap((name) => {
    const [before, after] = [member(previous, name), member(data, name)];
    const inner = differences(name, before, after);
    // A redacted or cut value has changed, though it reads the same.
    return inner.length ? inner : [[name, before, after]];
  });
  const show = (value) => (value === undefined ? "(absent)" : stringify(value, 2));
  return h(
    ".diff.boxed",
    h(".diff-row.diff-headings", h("span", "Field"), h("span", "Before"), h("span", "After")),
    rows.map(([name, before, after]) => h(".diff-row", h("code", name), h("del", show(before)), h("ins", show(after)))),
  );
}

/** One line for a list: `status: "open" → "paid"`, or for other events the first fields. */
export function gist({ changed, previous, data }) {
  const brief = (value) => stringify(value).slice(0, 60);
  const entry = (name, ...value) => [h("span.muted", `${name}: `), value];
  const entries = changed.length
    ? changed.slice(0, 4).map((name) => entry(name, `${brief(member(previous, name))} → ${brief(member(data, name))}`))
    : Object.entries(data ?? {}).slice(0, 4).map(([name, value]) => entry(name, brief(value)));
  return h("code", entries.map((each, place) => [place ? ", " : null, each]));
}

function differences(path, before, after) {
  const kind = containerOf(before);
  if (!kind || containerOf(after) !== kind) {
    return before !== undefined && after !== undefined && stringify(before) === stringify(after) ? [] : [[path, before, after]];
  }
  const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key) =>
    differences(kind === "array" ? `${path}[${key}]` : `${path}.${key}`, own(before, key), own(after, key)),
  );
}

function containerOf(value) {
  if (typeof value !== "object" || value === null || value instanceof ExactNumber) return null;
  return Array.isArray(value) ? "array" : "object";
}
