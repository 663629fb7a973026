// Forms whose errors appear at the field that the API names.

import { ApiError, expected } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { parse, stringify } from "../lib/json.js";
import { underField } from "../lib/refusals.js";
import { protect } from "../lib/unsaved.js";
import { whileBusy } from "./buttons.js";
import { icon } from "./icons.js";
import { errorNotice } from "./page.js";

/** `name` is the API's name for the value. `content` holds the control, or is it. */
export function field(name, label, content, hint) {
  const control = content.matches("input, select, textarea")
    ? content
    : content.querySelector("input, textarea");
  const [id, hintId, errorId] = [uniqueId(), uniqueId(), uniqueId()];
  control.id = id;
  control.setAttribute("aria-describedby", `${errorId} ${hintId}`);
  return h(
    ".field",
    { "data-field": name },
    h("label", { for: id }, label),
    content,
    h(".field-error", { id: errorId, role: "alert" }),
    h("p.hint", { id: hintId }, hint),
  );
}

/** A place for errors about `name` that belong to none of the fields after it. */
export function errorPlace(name) {
  return h(".error-place", { "data-field": name, tabindex: -1 }, h(".field-error", { role: "alert" }));
}

/** Shows `content` as the field's error, or with null clears it. */
export function setFieldError(fieldElement, content) {
  fill(fieldElement.querySelector(":scope > .field-error"), content);
  controlOf(fieldElement).setAttribute("aria-invalid", String(content !== null));
}

export function input(value, attributes) {
  return h("input.input", { type: "text", autocomplete: "off", spellcheck: "false", ...attributes, value });
}

export function textarea(value, attributes) {
  return h("textarea.input", { rows: 3, spellcheck: "false", ...attributes, value });
}

/** `choices` is `[value, label]`. */
export function select(value, choices, attributes = {}) {
  const element = h("select.input", attributes);
  fill(
    element,
    choices.map(([each, label]) => h("option", { value: each }, label)),
  );
  element.value = value;
  return element;
}

export function checkbox(label, checked, hint) {
  const control = h("input", { type: "checkbox", checked });
  return { control, element: h("label.check", control, h("span", label, hint && h("span.hint", hint))) };
}

/** Fields that most people leave alone, folded under a summary unless `isOpen`. */
export function disclosure(summary, isOpen, ...content) {
  return h(
    "details.disclosure",
    { open: Boolean(isOpen) },
    h("summary", icon("chevron"), summary),
    h(".form", content),
  );
}

export const textIn = (control) => control.value.trim() || null;

/**
 * A blank field is null. Text that is not a number is sent as typed, so that the API's error names the field.
 */
export function numberIn(control) {
  const text = control.value.trim();
  if (!text) return null;
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

export function jsonIn(control, fieldName) {
  try {
    return parse(control.value);
  } catch (error) {
    throw new ApiError({ error: `This is not valid JSON. ${error.message}`, field: fieldName });
  }
}

/** Only what was edited, so that saving doesn't undo what happened elsewhere while the form was open. */
export function changesFrom(initial, values) {
  return Object.fromEntries(
    Object.entries(values).filter(([name, value]) => stringify([value]) !== stringify([initial[name]])),
  );
}

/** Without `submitsOnEnter` only the button submits, for a form that is valid long before it is finished. */
export function form({ submit, look = "primary", cancel, submitsOnEnter = true, onsubmit }, ...content) {
  const outcome = h(".outcome");
  const submitButton = h("button.button", { type: "submit", class: look }, submit);
  const element = h(
    "form.form",
    { novalidate: true },
    content,
    outcome,
    h(".form-actions", submitButton, cancel),
  );
  const fields = () => [...element.querySelectorAll("[data-field]")];
  // Chips are the values of a list that has been typed into a single input.
  const entered = () =>
    JSON.stringify(
      [...element.querySelectorAll("input, select, textarea, .input .chip")].map((each) => [
        each.value ?? each.textContent,
        each.checked,
      ]),
    );
  const initial = entered();
  let isSubmitted = false;
  protect(element, () => !isSubmitted && entered() !== initial);

  function showError(error) {
    const owner = fields().findLast(({ dataset }) => isWithin(error.field ?? "", dataset.field));
    if (!owner) return fill(outcome, errorNotice(error));
    owner.closest("details")?.setAttribute("open", "");
    setFieldError(owner, underField(error));
    controlOf(owner).focus();
    owner.dispatchEvent(new CustomEvent("refused", { detail: error }));
    // Focusing scrolls the control into view, but not always the message under it.
    owner.scrollIntoView({ block: "center" });
  }

  element.addEventListener("input", ({ target }) => {
    const edited = target.closest("[data-field]");
    if (edited) setFieldError(edited, null);
  });
  element.addEventListener("keydown", (event) => {
    if (!submitsOnEnter && event.key === "Enter" && event.target.matches("input, select"))
      event.preventDefault();
  });
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    whileBusy(submitButton, async () => {
      fill(outcome);
      for (const each of fields()) setFieldError(each, null);
      try {
        await onsubmit();
        isSubmitted = true;
      } catch (error) {
        showError(expected(error));
      }
    });
  });
  return element;
}

/** `topics[2]` lies within `topics`, and `target.url` within `target`. */
function isWithin(path, name) {
  return path === name || path.startsWith(`${name}.`) || path.startsWith(`${name}[`);
}

function controlOf(fieldElement) {
  return fieldElement.querySelector("input, select, textarea") ?? fieldElement;
}
