// The kinds of action in a flow, and a flow's or a run's actions as steps.

import { href, path } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { duration, exactTime } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/page.js";

export const ACTIONS = {
  email: { label: "Send an email", gist: ({ to, subject }) => `To ${[to].flat().join(", ")}: ${subject}` },
  note: { label: "Add a note", gist: ({ text }) => text },
  tag: {
    label: "Change tags",
    gist: ({ add, remove }) =>
      [add?.length && `Add ${add.join(", ")}`, remove?.length && `Remove ${remove.join(", ")}`]
        .filter(Boolean)
        .join(". "),
  },
  webhook: { label: "Call a webhook", gist: ({ url }) => url },
  wake_agent: { label: "Wake an agent", gist: ({ url }) => url },
  publish: { label: "Publish to the bus", gist: ({ topic, eventType }) => `${eventType} on ${topic}` },
  wait: {
    label: "Wait",
    gist: ({ seconds, cancelOn }) =>
      duration(Number(seconds) * 1000) +
      (cancelOn ? `, and stop if ${cancelOn.topics.join(" or ")} comes first` : ""),
  },
};

const PROGRESS = {
  done: ["good", "Done", "check"],
  waiting: ["accent", "Waiting", "clock"],
  failed: ["bad", "Failed", "close"],
  pending: ["neutral", "Not started"],
  cancelled: ["warn", "Cancelled", "pause"],
  skipped: ["neutral", "Skipped"],
};

/** Takes a flow's actions, or a run's, which have a `status` in place of their settings. */
export function actionSteps(actions) {
  return h(
    "ol.steps",
    actions.map((action, place) => {
      const [tone, word, iconName] = PROGRESS[action.status] ?? ["accent"];
      return h(
        "li",
        h(`span.step-mark.${tone}`, iconName ? icon(iconName) : place + 1),
        h(
          "div",
          h(".title-line", h("strong", ACTIONS[action.type].label), word && badge(tone, word)),
          h("span.subline", word ? progressOf(action) : ACTIONS[action.type].gist(action)),
          action.refusedRecipients?.map(({ index, code }) =>
            h("span.subline", `The mail server refused recipient ${index + 1} with code ${code}.`),
          ),
        ),
      );
    }),
  );
}

function progressOf({ error, cancelledBy, waitsUntil, finishedAt }) {
  if (cancelledBy)
    return ["By the event ", h("a", { href: href(path`/events/${cancelledBy}`) }, cancelledBy)];
  if (finishedAt) return exactTime(finishedAt);
  return error ?? (waitsUntil && ["Until ", exactTime(waitsUntil)]);
}
