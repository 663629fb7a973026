// Knows whether leaving the page would lose something.

const checks = new WeakMap();

/** Notes that removing `element` loses something whenever `wouldLose()` is true. */
export function protect(element, wouldLose) {
  element.dataset.protected = "";
  checks.set(element, wouldLose);
  return element;
}

export function hasUnsaved(root) {
  return [...root.querySelectorAll("[data-protected]")].some((element) => checks.get(element)());
}

export function mayLeave(root) {
  return !hasUnsaved(root) || confirm("Leave this page? What you have entered here is not saved.");
}
