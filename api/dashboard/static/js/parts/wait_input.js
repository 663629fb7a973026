// The length of a wait, in the unit that suits it. The API takes seconds.

import { h } from "../lib/dom.js";
import { count, UNITS } from "../lib/format.js";
import { field, input, numberIn, select, setFieldError } from "../ui/forms.js";

const LONGEST_DAYS = 365;
const SIZES = new Map(UNITS);

/** Gives the whole field as `element`, and `value()`. */
export function waitField(name, saved) {
  const seconds = saved === undefined ? undefined : Number(saved);
  const fitting = UNITS.find(([, size]) => seconds > 0 && seconds % size === 0)?.[0] ?? "second";
  const amount = input(seconds && seconds / SIZES.get(fitting), { inputmode: "decimal" });
  const choices = UNITS.toReversed().map(([each]) => [each, `${each}s`]);
  const unit = select(seconds === undefined ? "minute" : fitting, choices, { "aria-label": "Unit" });
  const element = field(name, "Wait for", h(".with-unit", amount, unit));

  function value() {
    const number = numberIn(amount);
    if (typeof number !== "number" || unit.value === "second") return number;
    // In floating point, 1.1 hours is a little more than 3960 seconds.
    return Math.round(number * SIZES.get(unit.value) * 1000) / 1000;
  }

  // The API gives this limit in seconds.
  element.addEventListener("refused", () => {
    if (value() > LONGEST_DAYS * SIZES.get("day"))
      setFieldError(element, `It must be at most ${count(LONGEST_DAYS)} days.`);
  });
  return { element, value };
}
