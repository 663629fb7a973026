import { href, path, refresh } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, exactTime, plural } from "../lib/format.js";
import { can, ROUTING_SCOPES } from "../lib/session.js";
import { chartGrid, deliveryCharts } from "../parts/activity.js";
import { deliveriesCard } from "../parts/deliveries.js";
import { FORMATS } from "../parts/delivery_options.js";
import { holdNotice } from "../parts/holds.js";
import { missingFieldNotices } from "../parts/missing_fields.js";
import { answerOf, causeOf } from "../parts/outcomes.js";
import { replayButton } from "../parts/replay.js";
import {
  deleteButton,
  filterFact,
  pauseButton,
  rotateButton,
  secretFact,
  stateBadge,
  stateNotice,
} from "../parts/subscribers.js";
import { BROKERS } from "../parts/target_fields.js";
import { verifyingCard } from "../parts/verifying.js";
import { actionButton, copyable, linkButton } from "../ui/buttons.js";
import { codeBlock } from "../ui/code.js";
import { keepingFocus, live } from "../ui/live.js";
import { card, chips, facts, lacking, linkGroup, notice, page } from "../ui/page.js";
import { allStoresBadge, lastDelivery, publicBadge } from "./webhooks.js";

const TABS = { deliveries: "Deliveries", activity: "Activity", verify: "How to verify" };

export default async function webhook({ signal, query }, id) {
  const [route, here] = [path`/subscriptions/${id}`, path`/webhooks/${id}`];
  const saved = await api.get(route);
  const isBroker = saved.target.kind in BROKERS;
  const tabs = Object.entries(TABS).filter(([each]) => each !== "verify" || !isBroker);
  const tab = tabs.some(([each]) => each === query.tab) ? query.tab : "deliveries";
  const outcome = h(".outcome");
  const [state, hold] = [h("span"), h(".outcome")];
  const loadHealth = async () => {
    const latest = await api.get(route);
    const isSwitched = latest.enabled !== saved.enabled || latest.disabledReason !== saved.disabledReason;
    if (isSwitched && !signal.aborted) refresh();
    return latest;
  };
  const drawHealth = (latest) => {
    fill(state, stateBadge(latest));
    keepingFocus(hold, () => fill(hold, holdNotice(latest, route, outcome)));
    return healthFacts(latest);
  };
  const [health, panel, missingFields] = await Promise.all([
    live(signal, 3, loadHealth, drawHealth),
    panelOf(tab, signal, id),
    missingFieldNotices(id),
  ]);
  const actions = can("settings:write")
    ? [
        actionButton("Send test", outcome, () => api.post(`${route}/test`).then(testResult), {
          icon: "webhooks",
        }),
        replayButton(signal, route, outcome),
        pauseButton(route, saved, outcome),
        can(...ROUTING_SCOPES) && linkButton("Edit", href(`${here}/edit`), { icon: "edit" }),
        deleteButton(route, saved, "webhook", "/webhooks"),
      ]
    : lacking(["settings:write"], "Changing it");
  return page(
    {
      title: saved.name,
      parent: ["Webhooks", "/webhooks"],
      status: [state, saved.public && publicBadge(), saved.allStores && allStoresBadge()],
      actions,
    },
    stateNotice(saved),
    hold,
    missingFields,
    outcome,
    h(
      ".columns.even",
      card({ title: "Events" }, h(".fact-groups", selectionFacts(saved), health)),
      card(
        {
          title: { ...BROKERS, agent: "Agent" }[saved.target.kind] ?? "Endpoint",
          actions: can("settings:write") && !isBroker && rotateButton(route),
        },
        targetFacts(saved),
      ),
    ),
    linkGroup(
      "tabs",
      "Sections",
      tabs.map(([each, label]) => [label, href(here, { tab: each }), each === tab]),
    ),
    panel,
  );
}

function panelOf(tab, signal, id) {
  if (tab === "verify") return verifyingCard();
  if (tab === "deliveries") {
    return deliveriesCard(
      signal,
      "Deliveries",
      { subscriptionId: id },
      "The next matching event appears here. To try the endpoint now, send a test.",
    );
  }
  const load = () => api.get("/activity/deliveries", { period: "day", subscriberId: id });
  return live(signal, 30, load, ({ buckets }) => [
    h("p.muted", "The last 24 hours."),
    chartGrid(deliveryCharts(buckets, "day")),
  ]);
}

function testResult({ delivery }) {
  if (delivery.status !== "delivered" && !delivery.error)
    return notice("warn", [h("strong", "The test has not been sent. "), "It waits among the deliveries."]);
  const result = `${answerOf(delivery) || "Accepted by the broker"}, after ${duration(delivery.durationMs ?? 0)}.`;
  if (delivery.status === "delivered")
    return notice("good", [h("strong", "The test was delivered. "), result]);
  return notice("bad", [
    h("strong", "The test failed. "),
    result,
    delivery.errorDetail && ` ${causeOf(delivery)}`,
    delivery.responseBody && codeBlock(delivery.responseBody),
  ]);
}

function selectionFacts({ id, topics, filter, busTopic, createdAt }) {
  return facts({
    Topics: chips(topics),
    Filter: filterFact(filter),
    "Bus topic": busTopic && h("code", busTopic),
    ID: copyable(id),
    Created: exactTime(createdAt),
  });
}

function healthFacts(health) {
  return facts({
    "Last delivery": lastDelivery({ ...health, failureCount: 0 }),
    "Failures in a row": count(health.failureCount),
  });
}

function targetFacts({
  target,
  format,
  headers,
  ordered,
  maxConcurrency,
  rateLimit,
  timeoutMs,
  retries,
  retryStrategy,
  keepResponses,
  requests,
  batch,
  coalesceMs,
}) {
  const listed = (...parts) => parts.filter(Boolean).join(", ");
  return facts({
    URL: target.url && copyable(target.url),
    Connection: target.connection && h("code", target.connection),
    "Publishes to": target.topic && h("code", target.topic),
    "Entries kept": target.maxLength && count(target.maxLength),
    Requests: requests && chips(requests.map(({ method, path: added }) => `${method} ${added ?? ""}`.trim())),
    OAuth: target.oauth2 && `${target.oauth2.clientId} at ${target.oauth2.tokenUrl}`,
    TLS: listed(target.clientCertificate && "Client certificate", target.caCertificate && "Own authority"),
    Bearer: target.kind === "agent" && (target.bearerSet ? "Bearer set" : "None"),
    "Signing secret": target.url && secretFact(target.secret),
    "Standard secret": target.standardSecret && secretFact(target.standardSecret),
    Format: FORMATS[format],
    Headers: Object.keys(headers).length > 0 && chips(Object.keys(headers)),
    Limits: listed(
      `${maxConcurrency} at once`,
      rateLimit && `${Number(rateLimit)} a second`,
      `${duration(timeoutMs)} timeout`,
      ordered && "in order",
      batch && `batches of ${count(batch.maxEvents)}`,
      coalesceMs && `updates merged within ${duration(coalesceMs)}`,
    ),
    Retries: listed(
      retryStrategy === "exponential" ? "Exponential" : "The server's schedule",
      retries && `${plural(retries, "attempt")} in all`,
    ),
    "Failed answers": (keepResponses || format === "changes") && "The first 1 KB is kept",
  });
}
