import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactTime } from "../lib/format.js";
import { can, ROUTING_SCOPES } from "../lib/session.js";
import { actionSteps } from "../parts/actions.js";
import { deliveriesCard } from "../parts/deliveries.js";
import { missingFieldNotices } from "../parts/missing_fields.js";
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
import { copyable, linkButton } from "../ui/buttons.js";
import { card, facts, lacking, page } from "../ui/page.js";
import { triggerTopics } from "./flows.js";

export default async function flow({ signal }, id) {
  const route = path`/flows/${id}`;
  const saved = await api.get(route);
  const outcome = h(".outcome");
  const signs = saved.actions.some((action) => action.url);
  const actions = can("settings:write")
    ? [
        replayButton(signal, route, outcome),
        pauseButton(route, saved, outcome),
        can(...ROUTING_SCOPES) && linkButton("Edit", href(`${route}/edit`), { icon: "edit" }),
        deleteButton(route, saved, "flow", "/flows"),
      ]
    : lacking(["settings:write"], "Changing it");
  const details = facts({
    Trigger: triggerTopics(saved.trigger),
    Filter: filterFact(saved.trigger.filter),
    "Signing secret": signs && secretFact(saved.secret),
    "Standard secret": signs && saved.standardSecret && secretFact(saved.standardSecret),
    ID: copyable(id),
    Created: exactTime(saved.createdAt),
  });
  return page(
    { title: saved.name, parent: ["Flows", "/flows"], status: stateBadge(saved), actions },
    stateNotice(saved),
    await missingFieldNotices(id),
    outcome,
    h(
      ".columns.even",
      card({ title: "When", actions: signs && can("settings:write") && rotateButton(route) }, details),
      card({ title: "Then" }, actionSteps(saved.actions)),
    ),
    await deliveriesCard(
      signal,
      "Runs",
      { flowId: id },
      "A run starts with the next event that fits the trigger.",
    ),
  );
}
