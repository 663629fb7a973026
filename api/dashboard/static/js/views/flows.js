import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { can, ROUTING_SCOPES } from "../lib/session.js";
import { ACTIONS } from "../parts/actions.js";
import { loadOwners } from "../parts/owners.js";
import { stateBadge } from "../parts/subscribers.js";
import { linkButton } from "../ui/buttons.js";
import { live } from "../ui/live.js";
import { badge, card, chips, emptyState, lacking, page, table } from "../ui/page.js";

export default async function flows({ signal }) {
  const draw = ({ flows }) =>
    flows.length
      ? table(["Name", "Status", "Trigger", "Last run"], flows.map(row))
      : emptyState(
          "flows",
          "No flows yet",
          "Send an email, add a note, wait, or call a URL when an event happens, with no code of your own.",
          newButton("Create a flow"),
        );
  const [list, owners] = await Promise.all([live(signal, 3, () => api.get("/flows"), draw), loadOwners()]);
  const functions = [...owners.values()].filter(({ kind, deleted }) => kind === "function" && !deleted);
  return page(
    {
      title: "Flows",
      lead: "Actions that Rowcast runs for you when an event happens.",
      actions: newButton("New flow"),
    },
    card({ flush: true }, list),
    functions.length > 0 &&
      card(
        { title: "Functions", lead: "Python code that your workers have loaded.", flush: true },
        table(
          ["Name", "Status", "Topics"],
          functions.map((each) => [
            link(path`/functions/${each.id}`, each),
            stateBadge(each),
            chips(each.topics),
          ]),
        ),
      ),
  );
}

export function triggerTopics({ type, topics, topic, eventType }) {
  return type === "event"
    ? chips(topics)
    : [chips([eventType ?? "*"]), h("span.subline", `On the bus topic ${topic}`)];
}

export function lastRun({ lastRunAt, lastError }) {
  if (!lastRunAt) return h("span.muted", "None yet");
  return [
    lastError ? badge("bad", "Failed") : badge("good", "OK"),
    " ",
    h("span.muted", relativeTime(lastRunAt)),
  ];
}

function newButton(label) {
  if (!can(...ROUTING_SCOPES)) return lacking(ROUTING_SCOPES, "Creating one");
  return linkButton(label, href("/flows/new"), { icon: "plus", look: "primary" });
}

const link = (to, { name }) => h("a.row-link", { href: href(to) }, name);

function row(flow) {
  const steps = flow.actions.map(({ type }) => ACTIONS[type].label).join(" → ");
  return [
    [link(path`/flows/${flow.id}`, flow), h("span.subline", steps)],
    stateBadge(flow),
    triggerTopics(flow.trigger),
    lastRun(flow),
  ];
}
