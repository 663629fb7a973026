import { go } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { can } from "../lib/session.js";
import { deliveryFeed } from "../parts/deliveries.js";
import { loadOwners } from "../parts/owners.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { select } from "../ui/forms.js";
import { card, emptyState, lacking, notice, page } from "../ui/page.js";

const RETRYING = {
  verb: "Retry",
  text: "Each starts again from its first attempt. Those of a deleted webhook or flow can't be retried, and stay.",
  run: async (selection) => (await api.post("/deliveries/retry", selection)).retried,
  result: (some) => `Retrying ${some}.`,
};
const DISMISSING = {
  verb: "Dismiss",
  text: "They leave this list, and are not sent. They stay in the delivery log.",
  danger: true,
  run: async (selection) => (await api.post("/deliveries/dismiss", selection)).dismissed,
  result: (some) => `Dismissed ${some}.`,
};

export default async function deadLetters({ signal, query }) {
  const owners = await loadOwners();
  const owner = owners.get(query.of);
  const selection = owner ? { [owner.kind === "subscription" ? "subscriptionId" : "flowId"]: owner.id } : {};
  const list = await deliveryFeed(
    signal,
    { ...selection, status: "unresolved" },
    emptyState(
      "check",
      "No dead letters",
      "A delivery that runs out of attempts waits here for you to retry it.",
    ),
  );
  const outcome = h(".outcome");

  function buttonForAll({ verb, text, danger, run, result }, options) {
    const onsubmit = async () => {
      const count = await run(selection);
      fill(
        outcome,
        count
          ? notice("good", result(plural(count, "dead letter")))
          : notice("neutral", `There was nothing to ${verb.toLowerCase()}.`),
      );
      await list.reload();
    };
    const [label, whose] = [`${verb} all`, owner ? ` of ${owner.name}` : ""];
    const title = `${label} dead letters${whose}?`;
    return button(label, () => ask({ title, text, submit: label, danger, onsubmit }), options);
  }

  const choices = [
    ["", "All webhooks and flows"],
    ...[...owners.values()]
      .toSorted((one, other) => one.deleted - other.deleted)
      .map(({ id, name, deleted }) => [id, deleted ? `${name} (deleted)` : name]),
  ];
  const picker = select(owner?.id ?? "", choices, {
    class: "compact",
    "aria-label": "Show those of",
    onchange: ({ target }) => go("/dead-letters", { of: target.value }),
  });
  return page(
    {
      title: "Dead letters",
      lead: "Deliveries and runs that failed on their last attempt, until you retry or dismiss them.",
      actions: can("settings:write")
        ? [
            buttonForAll(DISMISSING, { icon: "close", look: "needs-rows" }),
            !owner?.deleted && buttonForAll(RETRYING, { icon: "retry", look: "primary needs-rows" }),
          ]
        : lacking(["settings:write"], "Retrying"),
    },
    outcome,
    card({ flush: true }, h("header.card-header", h("div", picker), list.control), list.element),
  );
}
