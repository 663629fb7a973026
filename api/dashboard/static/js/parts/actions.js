// The kinds of action in a flow, and a flow's or a run's actions as steps.

import { href, path } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { exactDuration, exactTime } from "../lib/format.js";
import { icon } from "../ui/icons.js";
import { badge } from "../ui/page.js";
import { filterText } from "./filter_input.js";
import { errorWords } from "./outcomes.js";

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
    gist: ({ seconds, cancelOn }) => [
      exactDuration(Number(seconds)),
      cancelOn && `, and stop if ${cancelOn.topics.join(" or ")} comes first`,
      cancelOn?.filter && [" with ", h("code", filterText(cancelOn.filter))],
    ],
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

export function actionSteps(actions) {
  return h(
    "ol.steps",
    actions.map((action, place) => step(action, place, ["accent"], [gistOf(action)])),
  );
}

/** The settings are the run's own, which an edit of the flow doesn't change. An ended run no longer has them. */
export function runSteps({ actions, pinnedActions, owner }) {
  const stepOf = (report, place) => {
    const isGivenUp = report.error === "missing";
    return step(report, place, isGivenUp ? ["bad", "Stopped", "close"] : PROGRESS[report.status], [
      pinnedActions && gistOf(pinnedActions[place]),
      !isGivenUp && progressOf(report, owner),
      ...report.refusedRecipients.map(
        ({ index, code }) => `The mail server refused recipient ${index + 1} with code ${code}.`,
      ),
    ]);
  };
  return h("ol.steps", actions.map(stepOf));
}

const gistOf = (action) => ACTIONS[action.type].gist(action);

function step({ type }, place, [tone, word, iconName], lines) {
  return h(
    "li",
    h(`span.step-mark.${tone}`, iconName ? icon(iconName) : place + 1),
    h(
      "div",
      h(".title-line", h("strong", ACTIONS[type].label), word && badge(tone, word)),
      lines.filter(Boolean).map((line) => h("span.subline", line)),
    ),
  );
}

function progressOf({ error, cancelledBy, waitsUntil, finishedAt }, owner) {
  if (cancelledBy)
    return ["By the event ", h("a", { href: href(path`/events/${cancelledBy}`) }, cancelledBy)];
  if (finishedAt) return exactTime(finishedAt);
  if (error) return errorWords(error);
  if (!waitsUntil || owner?.deleted) return null;
  return ["Until ", exactTime(waitsUntil), owner?.enabled === false && ", and until it is resumed"];
}
