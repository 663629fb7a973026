// Deliveries: in a list, and opened to their request and answer.

import { currentAddress, href, path, refreshWith } from "../../shared/lib/address.js";
import { expected } from "../../shared/lib/api.js";
import { fill, h } from "../../shared/lib/dom.js";
import { count, duration, exactTime, relativeTime } from "../../shared/lib/format.js";
import { parse } from "../../shared/lib/json.js";
import { actionButton, button, copyable } from "../../shared/ui/buttons.js";
import { codeBlock, jsonBlock } from "../../shared/ui/code.js";
import { ask } from "../../shared/ui/dialog.js";
import { feed } from "../../shared/ui/feed.js";
import { live } from "../../shared/ui/live.js";
import { badge, card, emptyState, facts, linkGroup, notice, section, table } from "../../shared/ui/page.js";
import { api, loadEndpoints } from "../client.js";
import { mayEdit } from "../link.js";
import { outcomeOf } from "../wording.js";

const STATUSES = { All: undefined, Delivered: "delivered", Waiting: "pending", Failed: "failed" };

function deliveryBadge({ status, error, replacedBy }) {
  if (replacedBy) return badge("neutral", "Replayed");
  if (status === "delivered") return badge("good", "Delivered");
  if (status === "failed") return badge("bad", "Failed");
  return error ? badge("warn", "Retrying") : badge("neutral", "Waiting");
}

/** The deliveries of one endpoint, or else of all. The chosen status is kept in the address. */
export async function deliveriesCard(signal, endpoint, empty) {
  const { path: here, query } = currentAddress();
  const status = Object.values(STATUSES).find((each) => each === query.status);
  const selection = { subscriptionId: endpoint?.id, status };
  // A deleted endpoint stays in here with no value, so that it is looked for only once.
  const endpoints = new Map(endpoint && [[endpoint.id, endpoint]]);

  async function load(before) {
    const { deliveries, nextCursor } = await api.get("/deliveries", { ...selection, before, limit: 25 });
    const unknown = deliveries.filter((each) => !endpoints.has(each.subscriptionId));
    if (unknown.length) {
      const all = await loadEndpoints();
      for (const { subscriptionId: id } of unknown)
        endpoints.set(
          id,
          all.find((each) => each.id === id),
        );
    }
    return { items: deliveries, nextCursor };
  }

  const list = await feed(signal, {
    kind: endpoint ? "deliveries" : "deliveries.mixed",
    headings: ["Status", "Event", ...(endpoint ? [] : ["Endpoint"]), "Result", "When"],
    empty: status ? emptyState("inbox", "None with this status", "Choose All to see the others.") : empty,
    load,
    cells: (delivery) => [
      deliveryBadge(delivery),
      [h("code", delivery.eventType), delivery.test && [" ", badge("neutral", "Test")]],
      ...(endpoint ? [] : [endpoints.get(delivery.subscriptionId)?.name ?? h("span.muted", "Deleted")]),
      h("span.muted", outcomeOf(delivery).result),
      relativeTime(delivery.createdAt),
    ],
    detail: (delivery, whileOpen) =>
      deliveryDetail(whileOpen, delivery.id, endpoints.get(delivery.subscriptionId)),
  });
  const choices = Object.entries(STATUSES).map(([label, each]) => [
    label,
    href(here, { status: each }),
    each === status,
  ]);
  const actions = [
    linkGroup("segments", "Status", choices),
    list.control,
    status === "failed" && mayEdit() && retryAllButton(selection),
  ];
  return card({ title: endpoint ? "Deliveries" : "Newest first", flush: true, actions }, list.element);
}

function retryAllButton(selection) {
  const onsubmit = async () => {
    const { retried } = await api.post("/deliveries/retry", selection);
    const text = `${count(retried)} ${retried === 1 ? "delivery is" : "deliveries are"} being tried again.`;
    refreshWith(retried ? notice("good", text) : notice("neutral", "There was nothing left to retry."));
  };
  const text = "Each is sent again now, and then retried as usual if it fails.";
  const confirm = () => ask({ title: "Retry all failed deliveries?", text, submit: "Retry all", onsubmit });
  return button("Retry all", confirm, { icon: "retry", look: "small needs-rows" });
}

/** `endpoint` is missing if it has been deleted. */
export async function deliveryDetail(signal, id, endpoint) {
  const route = path`/deliveries/${id}`;
  const outcome = h(".outcome");
  const retry = async () => {
    await api.post(`${route}/retry`);
    return notice(
      "neutral",
      endpoint.enabled ? "Sending it again…" : "It is sent once you resume the endpoint.",
    );
  };
  const draw = (delivery) => {
    if (delivery.attempt > 0) fill(outcome);
    const mayRetry =
      mayEdit() &&
      endpoint &&
      delivery.status !== "delivered" &&
      !delivery.replacedBy &&
      !delivery.mergedInto;
    return [
      section("Details", detailsOf(delivery, endpoint)),
      answerOf(delivery),
      mayRetry && h(".actions", actionButton("Retry now", outcome, retry, { icon: "retry", look: "small" })),
      outcome,
      attemptsOf(delivery),
    ];
  };
  const [state, request] = await Promise.all([
    live(signal, 2, () => api.get(route), draw),
    api.get(`${route}/request`).then(requestOf, noRequest),
  ]);
  return h(".columns", h(".stack", state), section("Request", request));
}

function detailsOf(delivery, endpoint) {
  const { id, replacedBy, mergedInto } = delivery;
  const linkTo = (other) => other && h("a", { href: href(path`/deliveries/${other}`) }, h("code", other));
  return facts({
    Status: deliveryBadge(delivery),
    Endpoint: endpoint ? h("a", { href: href(path`/endpoints/${endpoint.id}`) }, endpoint.name) : "Deleted",
    "Delivery ID": copyable(id),
    Created: exactTime(delivery.createdAt),
    "Next attempt": nextAttemptOf(delivery, endpoint),
    "Sent again as": linkTo(replacedBy),
    "Sent as part of": linkTo(mergedInto),
  });
}

function nextAttemptOf({ status, nextAttemptAt }, endpoint) {
  if (status !== "pending") return null;
  if (endpoint?.enabled === false) return "When you resume the endpoint";
  return new Date(nextAttemptAt) > Date.now() ? exactTime(nextAttemptAt) : "As soon as possible";
}

function answerOf(delivery) {
  const { result, advice } = outcomeOf(delivery);
  if (!result) return null;
  return section(
    "Answer",
    notice(advice ? "warn" : "good", [h("strong", result), advice && h("p", advice)]),
    delivery.responseBody && codeBlock(delivery.responseBody),
  );
}

function attemptsOf({ attempts, errorDetail }) {
  // Only the last attempt's detail is kept.
  const row = (attempt, age) => [
    exactTime(attempt.at),
    h(
      `span.toned.${attempt.error ? "bad" : "good"}`,
      outcomeOf(age ? attempt : { ...attempt, errorDetail }).result,
    ),
    attempt.durationMs !== null && duration(attempt.durationMs),
  ];
  if (!attempts.length) return null;
  return section("Attempts", h(".boxed", table(["Time", "Result", "Took"], attempts.toReversed().map(row))));
}

function requestOf({ method, url, headers, body }) {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [
    codeBlock([`${method} ${url}`, ...lines].join("\n")),
    bodyOf(body),
    h(
      "p.hint",
      "Shown with the endpoint's current settings, and without signatures or your own headers' values.",
    ),
  ];
}

function bodyOf(text) {
  try {
    return jsonBlock(parse(text));
  } catch {
    return codeBlock(text);
  }
}

function noRequest(error) {
  const isGone = [400, 404, 410].includes(expected(error).status);
  return h("p.muted", isGone ? "This request can no longer be shown." : error.message);
}
