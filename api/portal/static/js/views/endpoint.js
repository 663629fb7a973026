import { href, path, refresh } from "../../shared/lib/address.js";
import { h } from "../../shared/lib/dom.js";
import { copyable, linkButton, revealable } from "../../shared/ui/buttons.js";
import { live } from "../../shared/ui/live.js";
import { card, chips, emptyState, facts, page } from "../../shared/ui/page.js";
import { api, loadEventTypes } from "../client.js";
import { brand, mayEdit } from "../link.js";
import { deliveriesCard } from "../parts/deliveries.js";
import { deleteButton, pauseButton, rotateButton } from "../parts/endpoint_actions.js";
import { eventsOf, stateBadge, stateNotice } from "../parts/endpoint_state.js";
import { replayButton } from "../parts/replay.js";
import { testButton } from "../parts/test_event.js";

export default async function endpoint({ signal }, id) {
  const route = path`/subscriptions/${id}`;
  const [saved, types] = await Promise.all([api.get(route), loadEventTypes()]);
  const [outcome, status] = [h(".outcome"), h("span", stateBadge(saved))];

  async function loadState() {
    const latest = await api.get(route);
    const { enabled, disabledReason, heldReason, heldUntil } = latest;
    // The buttons depend on this, but drawing them again would close a dialog.
    if (enabled !== saved.enabled && !signal.aborted && !document.querySelector("dialog")) refresh();
    status.replaceChildren(stateBadge(latest));
    return { enabled, disabledReason, heldReason, heldUntil };
  }

  const hint = mayEdit() && types.length ? " To try your server now, send a test." : "";
  const [state, deliveries] = await Promise.all([
    live(signal, 3, loadState, stateNotice),
    deliveriesCard(
      signal,
      saved,
      emptyState("inbox", "No deliveries yet", `The next event appears here.${hint}`),
    ),
  ]);
  const actions = mayEdit() && [
    testButton({ endpoints: [saved], types, outcome }),
    replayButton(signal, route, saved, outcome),
    pauseButton(route, saved, outcome),
    linkButton("Edit", href(path`/endpoints/${id}/edit`), { icon: "edit" }),
    deleteButton(route, saved),
  ];
  return page(
    { title: saved.name, parent: ["Endpoints", "/"], status, actions },
    state,
    outcome,
    h(".columns.even", settingsCard(saved), secretCard(route, saved)),
    deliveries,
  );
}

function settingsCard(saved) {
  const headers = Object.keys(saved.headers);
  return card(
    { title: "Settings" },
    facts({
      URL: copyable(saved.target.url),
      Events: eventsOf(saved),
      "Custom headers": headers.length > 0 && chips(headers),
    }),
  );
}

function secretCard(route, { target }) {
  const absence = mayEdit()
    ? "It can't be shown at the moment. Try again later."
    : "A view-only link doesn't show it.";
  return card(
    { title: "Signing secret", actions: mayEdit() && rotateButton(route) },
    target.standardSecret ? revealable(target.standardSecret) : h("p", absence),
    h(
      "p.muted",
      `Your server uses it to check that a request comes from ${brand}. `,
      h("a", { href: href("/verifying") }, "How to verify"),
    ),
  );
}
