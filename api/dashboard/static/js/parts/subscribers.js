// What webhooks and flows have in common: their state, and the controls that change it.
// `route` is one's path in the API, such as /subscriptions/<id>.

import { go, refresh, refreshWith } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fromOne } from "../lib/refusals.js";
import { can } from "../lib/session.js";
import { actionButton, button, revealable } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { checkbox } from "../ui/forms.js";
import { badge, lacking, notice } from "../ui/page.js";
import { filterText } from "./filter_input.js";

export function stateBadge({ enabled, disabledReason, heldReason }) {
  if (enabled) return heldReason ? badge("warn", "Held") : badge("good", "Active");
  return disabledReason ? badge("bad", "Disabled") : badge("warn", "Paused");
}

export function stateNotice({ enabled, disabledReason }) {
  if (enabled) return null;
  if (disabledReason) return notice("bad", [h("strong", "Rowcast disabled this. "), fromOne(disabledReason)]);
  return notice(
    "warn",
    "While paused, pending deliveries wait and new events make none. When you resume, you can catch up on them.",
  );
}

export function filterFact(filter) {
  return filter ? h("code.verbatim", filterText(filter)) : h("span.muted", "None");
}

export function secretFact(secret) {
  if (!can("settings:write")) return lacking(["settings:write"], "Seeing it");
  return secret
    ? revealable(secret)
    : h("span.muted", "This server lacks the key that it is encrypted with.");
}

function catchUpChoice(disabledReason) {
  return checkbox(
    "Catch up",
    Boolean(disabledReason),
    "Also deliver, from the log, the events that it missed.",
  );
}

/** A form's Enabled box. Enabling what was off offers the choice that Resume does. */
export function enabledFields(saved, hint) {
  const enabled = checkbox("Enabled", saved.enabled, hint);
  const catchUp = catchUpChoice(saved.disabledReason);
  const resumes = () => enabled.control.checked && !saved.enabled;
  catchUp.element.hidden = true;
  enabled.control.addEventListener("change", () => (catchUp.element.hidden = !resumes()));
  return {
    element: [enabled.element, catchUp.element],
    value: () => ({
      enabled: enabled.control.checked,
      ...(resumes() && { catchUp: catchUp.control.checked }),
    }),
  };
}

export function pauseButton(route, { name, enabled, disabledReason }, outcome) {
  const change = async (changes) => {
    await api.patch(route, changes);
    refresh();
  };
  if (enabled) return actionButton("Pause", outcome, () => change({ enabled: false }), { icon: "pause" });
  const resume = () => {
    const catchUp = catchUpChoice(disabledReason);
    const onsubmit = () => change({ enabled: true, catchUp: catchUp.control.checked });
    ask(
      { title: `Resume ${name}?`, text: "It will get new events again.", submit: "Resume", onsubmit },
      catchUp.element,
    );
  };
  return button("Resume", resume, { icon: "play", look: "primary" });
}

export function deleteButton(route, { name }, noun, listPath) {
  const confirm = () =>
    ask({
      title: `Delete ${name}?`,
      text: "It gets no more events, and whatever is pending for it fails. This can't be undone.",
      submit: `Delete ${noun}`,
      danger: true,
      onsubmit: async () => {
        await api.delete(route);
        go(listPath);
      },
    });
  return button("Delete", confirm, { icon: "trash", look: "danger" });
}

export function rotateButton(route) {
  const confirm = () => {
    const expireOld = checkbox(
      "End the old secrets now",
      false,
      "For a leaked secret. The receiver will refuse deliveries until it has the new one.",
    );
    const onsubmit = async () => {
      const isUrgent = expireOld.control.checked;
      await api.post(`${route}/rotate-secret`, { expireOld: isUrgent });
      refreshWith(
        notice("good", [
          h("strong", "The secret was rotated. "),
          `Give the receiver the new one, shown below, ${isUrgent ? "now" : "within 24 hours"}.`,
        ]),
      );
    };
    ask(
      {
        title: "Rotate the signing secret?",
        text: "The old and the new secret both sign for 24 hours, which gives you time to update the receiver.",
        submit: "Rotate secret",
        onsubmit,
      },
      expireOld.element,
    );
  };
  return button("Rotate secret", confirm, { look: "small" });
}
