import { expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { errorNotice } from "./page.js";

/** `look` holds classes, such as "primary", "danger" or "small quiet". */
export function button(label, onclick, { icon: iconName, look } = {}) {
  return h("button.button", { type: "button", class: look, onclick }, iconName && icon(iconName), label);
}

export function iconButton(iconName, label, onclick) {
  return h(
    "button.icon-button",
    { type: "button", "aria-label": label, title: label, onclick },
    icon(iconName),
  );
}

export function linkButton(label, link, { icon: iconName, look } = {}) {
  return h("a.button", { href: link, class: look }, iconName && icon(iconName), label);
}

/** A button that calls the API. What `task` returns, or its error, appears in the element `outcome`. */
export function actionButton(label, outcome, task, options) {
  const run = async () => {
    try {
      fill(outcome, await task());
    } catch (error) {
      fill(outcome, errorNotice(expected(error)));
    }
  };
  const element = button(label, () => whileBusy(element, run), options);
  return element;
}

/** Marks a button as busy without the `disabled` attribute, which would drop the keyboard's focus. */
export async function whileBusy(control, task) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await task();
  } finally {
    control.removeAttribute("aria-busy");
  }
}

/** Browsers withhold `navigator.clipboard` from plain HTTP and from frames, where the older way still works. */
async function copy(text) {
  if (navigator.clipboard && window === top) return navigator.clipboard.writeText(text);
  const supply = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  document.execCommand("copy");
  document.removeEventListener("copy", supply);
}

export function copyButton(text) {
  const element = iconButton("copy", "Copy", async () => {
    await copy(text);
    fill(element, icon("check"));
    setTimeout(() => fill(element, icon("copy")), 1500);
  });
  return element;
}

export function copyable(text) {
  return h("span.copyable", h("code", text), copyButton(text));
}

export function revealable(secret) {
  const value = h("code");
  const toggle = button("", () => show(value.textContent !== secret), { look: "small quiet" });
  function show(isRevealed) {
    value.textContent = isRevealed ? secret : "•".repeat(20);
    toggle.textContent = isRevealed ? "Hide" : "Reveal";
  }
  show(false);
  return h("span.copyable", value, toggle, copyButton(secret));
}
