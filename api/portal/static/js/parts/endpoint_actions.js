// Pausing, resuming and deleting an endpoint, and rotating its secret. `route` is its path in the API.

import { go, refresh, refreshWith } from "../../shared/lib/address.js";
import { h } from "../../shared/lib/dom.js";
import { actionButton, button } from "../../shared/ui/buttons.js";
import { ask } from "../../shared/ui/dialog.js";
import { checkbox } from "../../shared/ui/forms.js";
import { notice } from "../../shared/ui/page.js";
import { api } from "../client.js";

export function pauseButton(route, { enabled }, outcome) {
  const change = (changes) => api.patch(route, changes).then(refresh);
  if (enabled) return actionButton("Pause", outcome, () => change({ enabled: false }), { icon: "pause" });
  const resume = () => {
    const catchUp = checkbox("Also send the events that it missed", true);
    const onsubmit = () => change({ enabled: true, catchUp: catchUp.control.checked });
    ask(
      { title: "Resume this endpoint?", text: "It will get new events again.", submit: "Resume", onsubmit },
      catchUp.element,
    );
  };
  return button("Resume", resume, { icon: "play", look: "primary" });
}

export function deleteButton(route, { name }) {
  const confirm = () =>
    ask({
      title: `Delete ${name}?`,
      text: "Nothing more is sent to it, not even the deliveries that are waiting. This can't be undone.",
      submit: "Delete endpoint",
      danger: true,
      onsubmit: () => api.delete(route).then(() => go("/")),
    });
  return button("Delete", confirm, { icon: "trash", look: "danger" });
}

export function rotateButton(route) {
  const confirm = () => {
    const expireOld = checkbox(
      "Stop using the old secret now",
      false,
      "Do this if it has leaked. Your server will refuse deliveries until it has the new one.",
    );
    const onsubmit = async () => {
      const isUrgent = expireOld.control.checked;
      await api.post(`${route}/rotate-secret`, { expireOld: isUrgent });
      const advice = `Copy it to your server ${isUrgent ? "now" : "within 24 hours"}.`;
      refreshWith(notice("good", [h("strong", "This endpoint has a new secret. "), advice]));
    };
    ask(
      {
        title: "Rotate the signing secret?",
        text: "You get a new secret. For 24 hours requests are signed with both, so that you can switch without missing any.",
        submit: "Rotate secret",
        onsubmit,
      },
      expireOld.element,
    );
  };
  return button("Rotate", confirm, { look: "small" });
}
