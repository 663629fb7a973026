// A delivery or a run, opened to its attempts.

import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration, exactTime } from "../lib/format.js";
import { can } from "../lib/session.js";
import { actionButton, copyButton } from "../ui/buttons.js";
import { codeBlock } from "../ui/code.js";
import { facts, lacking, notice, section, table } from "../ui/page.js";
import { runSteps } from "./actions.js";
import { answerOf, causeOf, nextAttemptOf } from "./outcomes.js";
import { ownerLink } from "./owners.js";
import { inStore, resourceLabel, timelineLink } from "./resources.js";

const linkTo = (id) => id && h("a", { href: href(path`/deliveries/${id}`) }, h("code", id));

/** `delivery` has its `owner`. */
export function deliveryDetail(delivery, onChanged) {
  const { id, attempts, owner, status, resourceId } = delivery;
  const cause = status !== "delivered" && !delivery.waitsUntil && causeOf(delivery, owner);
  const details = facts({
    ID: h("span.copyable", linkTo(id), copyButton(id)),
    To: ownerLink(owner),
    ...eventFact(delivery),
    About: resourceId !== null && (owner?.public ? resourceLabel(delivery) : timelineLink(delivery)),
    Created: exactTime(delivery.createdAt),
    "Replaced by": linkTo(delivery.replacedBy),
    "Merged into": linkTo(delivery.mergedInto),
    Dismissed: delivery.dismissedAt && exactTime(delivery.dismissedAt),
    [delivery.waitsUntil ? "Continues" : "Next attempt"]: nextAttemptOf(delivery, owner),
    Error: cause && h("span.verbatim", cause),
  });
  return h(
    ".columns",
    h(".stack", section("Details", details), controls(delivery, onChanged)),
    h(
      ".stack",
      delivery.flowEdited && editNotice(delivery),
      delivery.actions && section("Actions", runSteps(delivery)),
      attempts.length > 0 && attemptsSection(delivery),
      answerSection(delivery),
    ),
  );
}

function eventFact({ eventId, owner, storeId }) {
  const id = h("code", eventId);
  // The Events view has no public events.
  if (owner?.public) return { "Public event": id };
  return {
    Event: can("events:read") ? h("a", { href: href(path`/events/${eventId}`, inStore(storeId)) }, id) : id,
  };
}

function editNotice({ status }) {
  return notice("neutral", [
    "The flow has been edited since this run began. ",
    status === "failed"
      ? "A retry does its current actions, except those that are done."
      : "The run keeps the actions that it began with.",
  ]);
}

function attemptsSection({ attempts, owner }) {
  const row = (attempt) => [
    exactTime(attempt.at),
    h(`span.toned.${attempt.error ? "bad" : "good"}`, answerOf(attempt) || "Succeeded"),
    attempt.durationMs !== null && duration(attempt.durationMs),
  ];
  return section(
    "Attempts",
    h(".boxed", table(["Time", "Result", "Took"], attempts.toReversed().map(row))),
    owner?.batched && h("p.muted", "This webhook sends batches. A result is that of the whole request."),
  );
}

function answerSection({ responseBody, responseStatus, error, owner, mergedInto }) {
  if (responseBody) return section("Response body", codeBlock(responseBody));
  const couldBeKept = error && responseStatus && !mergedInto && owner?.kind === "subscription";
  if (!couldBeKept || owner.deleted || owner.keepsResponses) return null;
  return h(
    "p.muted",
    "The answer's body was not kept. To see the next one, edit the webhook and choose “Keep the start of failed answers”.",
  );
}

function controls({ id, status, owner, replacedBy, dismissedAt, waitsUntil }, onChanged) {
  const mayRetry = status !== "delivered" && !replacedBy && !waitsUntil && !owner?.deleted;
  const mayDismiss = status === "failed" && !replacedBy && !dismissedAt;
  if (!mayRetry && !mayDismiss) return null;
  if (!can("settings:write")) return lacking(["settings:write"], mayRetry ? "Retrying" : "Dismissing");
  const outcome = h(".outcome");
  const control = (label, verb, icon) => {
    const task = async () => {
      await api.post(path`/deliveries/${id}/${verb}`);
      await onChanged();
    };
    return actionButton(label, outcome, task, { icon, look: "small" });
  };
  return [
    h(
      ".actions",
      mayRetry && control("Retry now", "retry", "retry"),
      mayDismiss && control("Dismiss", "dismiss", "close"),
    ),
    outcome,
  ];
}
