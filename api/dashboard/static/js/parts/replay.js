import { api, ApiError } from "../lib/api.js";
import { fill } from "../lib/dom.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, input } from "../ui/forms.js";
import { notice } from "../ui/page.js";

const HOUR_MS = 3600_000;

export function replayButton(route, outcome) {
  function open() {
    const anHourAgo = new Date(Date.now() - HOUR_MS - new Date().getTimezoneOffset() * 60_000);
    const since = input(anHourAgo.toISOString().slice(0, 16), { type: "datetime-local" });
    const before = input("", { type: "datetime-local" });
    const onlyMissing = checkbox(
      "Only what is missing",
      false,
      "Skip events that are already delivered or pending.",
    );
    const onsubmit = async () => {
      await api.post(`${route}/replay`, {
        since: timeIn(since, "since"),
        // A half-typed time has an empty value, which must not be taken to mean "until now".
        before: before.value || before.validity.badInput ? timeIn(before, "before") : null,
        onlyMissing: onlyMissing.control.checked,
      });
      fill(outcome, notice("good", "The replay has started. Its deliveries appear below."));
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

function timeIn(control, fieldName) {
  const time = new Date(control.value);
  if (Number.isNaN(time.getTime()))
    throw new ApiError({ error: "Give a whole date and time.", field: fieldName });
  return time.toISOString();
}
