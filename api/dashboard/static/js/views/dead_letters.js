import { go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { can } from "../lib/session.js";
import { deliveryFeed, loadOwners } from "../parts/deliveries.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { select } from "../ui/forms.js";
import { card, emptyState, lacking, notice, page } from "../ui/page.js";

export default async function deadLetters({ signal, query }) {
  const owners = await loadOwners();
  const owner = owners.get(query.of);
  const selection = {
    status: "failed",
    ...(owner && { [owner.kind === "subscription" ? "subscriptionId" : "flowId"]: owner.id }),
  };
  const list = await deliveryFeed(
    signal,
    selection,
    emptyState(
      "check",
      "No dead letters",
      "A delivery that runs out of attempts waits here for you to retry it.",
    ),
  );
  const outcome = h(".outcome");

  const retryAll = () =>
    ask({
      title: owner ? `Retry all dead letters of ${owner.name}?` : "Retry all dead letters?",
      text: "Each starts again from its first attempt. Those that a replay has replaced are left out.",
      submit: "Retry all",
      onsubmit: async () => {
        const { retried } = await api.post("/deliveries/retry", selection);
        fill(
          outcome,
          retried
            ? notice("good", `Retrying ${plural(retried, "dead letter")}.`)
            : notice("neutral", "There was nothing to retry."),
        );
        await list.reload();
      },
    });

  const choices = [
    ["", "All webhooks and flows"],
    ...[...owners.values()].filter((each) => !each.deleted).map((each) => [each.id, each.name]),
  ];
  const picker = select(owner?.id ?? "", choices, {
    class: "compact",
    "aria-label": "Show those of",
    onchange: ({ target }) => go("/dead-letters", { of: target.value }),
  });
  return page(
    {
      title: "Dead letters",
      lead: "Deliveries and runs that failed on their last attempt.",
      actions: can("settings:write")
        ? button("Retry all", retryAll, { icon: "retry", look: "primary needs-rows" })
        : lacking(["settings:write"], "Retrying"),
    },
    outcome,
    card({ flush: true }, h("header.card-header", h("div", picker), list.control), list.element),
  );
}
