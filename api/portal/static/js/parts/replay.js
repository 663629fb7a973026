// Sending an endpoint's past events again.

import { path } from "../../shared/lib/address.js";
import { ApiError } from "../../shared/lib/api.js";
import { fill, h } from "../../shared/lib/dom.js";
import { plural } from "../../shared/lib/format.js";
import { creator } from "../../shared/lib/saving.js";
import { button } from "../../shared/ui/buttons.js";
import { ask } from "../../shared/ui/dialog.js";
import { checkbox, field, input } from "../../shared/ui/forms.js";
import { live } from "../../shared/ui/live.js";
import { notice } from "../../shared/ui/page.js";
import { api } from "../client.js";

const DAY_MS = 86_400_000;

export function replayButton(signal, route, { enabled }, outcome) {
  function open() {
    const yesterday = new Date(Date.now() - DAY_MS - new Date().getTimezoneOffset() * 60_000);
    const since = input(yesterday.toISOString().slice(0, 16), { type: "datetime-local" });
    const onlyMissing = checkbox(
      "Only events that haven't arrived",
      true,
      "Untick this to also repeat those that were delivered, or are still being tried.",
    );
    const start = creator(`${route}/replay`, api);
    const onsubmit = async () => {
      const range = { since: pastTimeIn(since), onlyMissing: onlyMissing.control.checked };
      const { id } = await start(range);
      fill(outcome, await progressOf(signal, id, enabled, range.onlyMissing));
    };
    ask(
      {
        title: "Replay events",
        text: "Sends this endpoint its events from a time that you choose until now.",
        submit: "Replay",
        onsubmit,
      },
      field("since", "Since", since, "In your time zone."),
      onlyMissing.element,
    );
  }
  return button("Replay", open, { icon: "retry" });
}

function progressOf(signal, id, isEnabled, onlyMissing) {
  const finished = new AbortController();
  const draw = ({ done, queued }) => {
    const events = plural(queued, "event");
    if (!done)
      return notice("neutral", [`Replaying: ${events} so far.`, h("progress", { "aria-label": "Replay" })]);
    finished.abort();
    if (!queued) {
      const leftOut = onlyMissing && " It leaves out those that were delivered, or are still being tried.";
      return notice("neutral", ["The replay found no events to send since that time.", leftOut]);
    }
    const next = isEnabled ? "Follow the deliveries below." : "Resume the endpoint to start sending.";
    return notice("good", [h("strong", `The replay found ${events} to send. `), next]);
  };
  return live(AbortSignal.any([signal, finished.signal]), 1, () => api.get(path`/replays/${id}`), draw);
}

function pastTimeIn(control) {
  const time = new Date(control.value);
  if (time < Date.now()) return time.toISOString();
  throw new ApiError({ error: "Give a date and time in the past.", field: "since" });
}
