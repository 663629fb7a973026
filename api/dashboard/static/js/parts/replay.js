import { path } from "../lib/address.js";
import { api, ApiError } from "../lib/api.js";
import { fill } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { creator } from "../lib/saving.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, input } from "../ui/forms.js";
import { live } from "../ui/live.js";
import { notice } from "../ui/page.js";

const HOUR_MS = 3600_000;

export function replayButton(signal, route, outcome) {
  function open() {
    const anHourAgo = new Date(Date.now() - HOUR_MS - new Date().getTimezoneOffset() * 60_000);
    const since = input(anHourAgo.toISOString().slice(0, 16), { type: "datetime-local" });
    const before = input("", { type: "datetime-local" });
    const onlyMissing = checkbox(
      "Only what is missing",
      false,
      "Skip events that are already delivered or pending.",
    );
    const start = creator(`${route}/replay`);
    const onsubmit = async () => {
      const { id } = await start({
        since: timeIn(since, "since"),
        // A half-typed time has an empty value, which must not be taken to mean "until now".
        before: before.value || before.validity.badInput ? timeIn(before, "before") : null,
        onlyMissing: onlyMissing.control.checked,
      });
      fill(outcome, await progressOf(signal, id));
    };
    ask(
      {
        title: "Replay events",
        text: "Delivers again the logged events that match the topics and filter.",
        submit: "Replay",
        onsubmit,
      },
      field("since", "From", since, "In your time zone."),
      field("before", "Until", before, "Leave it empty to replay up to the present."),
      onlyMissing.element,
    );
  }
  return button("Replay", open, { icon: "retry" });
}

function progressOf(signal, id) {
  const finished = new AbortController();
  const draw = ({ done, queued }) => {
    if (!done) return notice("neutral", `Replaying: ${plural(queued, "event")} queued so far.`);
    finished.abort();
    return queued
      ? notice("good", `The replay has queued ${plural(queued, "event")}.`)
      : notice("neutral", "The replay found no events to send.");
  };
  return live(AbortSignal.any([signal, finished.signal]), 1, () => api.get(path`/replays/${id}`), draw);
}

function timeIn(control, fieldName) {
  const time = new Date(control.value);
  if (Number.isNaN(time.getTime()))
    throw new ApiError({ error: "Give a whole date and time.", field: fieldName });
  return time.toISOString();
}
