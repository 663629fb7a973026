// The part of the webhook form that most people leave alone.

import { ApiError } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button, iconButton } from "../ui/buttons.js";
import { checkbox, disclosure, field, input, numberIn, select } from "../ui/forms.js";

export const FORMATS = { cloudevents: "CloudEvents 1.0", changes: "Changes" };
const STRATEGIES = { schedule: "The server's schedule", exponential: "Exponential" };
// Each one's label, and what blank means.
const NUMBERS = {
  maxConcurrency: ["Requests at once", 32],
  rateLimit: ["Requests a second", null],
  timeoutMs: ["Timeout (ms)", 10000],
  retries: ["Attempts in all", null],
  retryMaxDelayMs: ["Longest retry delay (ms)", null],
  coalesceMs: ["Merge a row's updates within (ms)", null],
};

/** Gives `element`, `value()` with the API's names, and as `forUrls` the parts that a broker doesn't use. */
export function deliveryOptions(saved) {
  const format = select(saved.format ?? "cloudevents", Object.entries(FORMATS));
  const strategy = select(saved.retryStrategy ?? "schedule", Object.entries(STRATEGIES));
  const ordered = checkbox(
    "Keep each resource's events in order",
    saved.ordered,
    "A later event waits until the earlier is delivered or dead.",
  );
  const keepResponses = checkbox(
    "Keep the start of failed answers",
    saved.keepResponses,
    "The first 1 KB is shown with the delivery. The changes format always keeps it.",
  );
  const busTopic = input(saved.busTopic, { class: "mono" });
  const headers = headerEditor(saved.headers ?? {});
  const numbers = Object.entries(NUMBERS).map(([name, [label, blank]]) => {
    const control = input(saved[name], { inputmode: "decimal", placeholder: blank ?? "Default" });
    return { element: field(name, label, control), entry: () => [name, numberIn(control) ?? blank] };
  });
  const element = disclosure(
    "Format, headers, limits and retries",
    false,
    h(
      ".field-row",
      field("format", "Format", format),
      field("busTopic", "Bus topic", busTopic, "Only that topic's events."),
    ),
    headers.element,
    h(
      ".field-row",
      numbers.map((each) => each.element),
      field("retryStrategy", "Retry delays", strategy),
    ),
    ordered.element,
    keepResponses.element,
  );
  const value = () => ({
    format: format.value,
    retryStrategy: strategy.value,
    ordered: ordered.control.checked,
    keepResponses: keepResponses.control.checked,
    busTopic: busTopic.value.trim() || null,
    headers: headers.value(),
    ...Object.fromEntries(numbers.map((each) => each.entry())),
  });
  return { element, value, busTopic, forUrls: [headers.element, keepResponses.element] };
}

function headerEditor(saved) {
  const add = button("Add header", () => addRow("", "").querySelector("input").focus(), {
    icon: "plus",
    look: "small",
  });
  const rows = h(".pairs", add);

  function addRow(name, value) {
    const row = h(
      ".pair",
      input(name, { class: "mono", "aria-label": "Header name", placeholder: "Name" }),
      input(value, { class: "mono", "aria-label": "Header value", placeholder: "Value" }),
      iconButton("close", "Remove header", () => {
        row.remove();
        add.focus();
      }),
    );
    add.before(row);
    return row;
  }

  function value() {
    const pairs = [...rows.querySelectorAll(".pair")]
      .map((row) => [...row.querySelectorAll("input")].map((control) => control.value.trim()))
      .filter((pair) => pair.some(Boolean));
    const twice = pairs.find(([name], place) => pairs.findIndex(([other]) => other === name) < place);
    if (twice) throw new ApiError({ error: `${twice[0]} is given twice.`, field: "headers" });
    return Object.fromEntries(pairs);
  }

  for (const [name, text] of Object.entries(saved)) addRow(name, text);
  const hint = h("p.hint", "A value may hold {{secrets.NAME}}, filled in from Settings when it is sent.");
  return {
    element: h(
      "fieldset",
      { "data-field": "headers" },
      h("legend", "Extra headers"),
      rows,
      h(".field-error", { role: "alert" }),
      hint,
    ),
    value,
  };
}
