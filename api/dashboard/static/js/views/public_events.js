// What the team's customers can be sent, and the way to their portal.

import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { exactTime } from "../lib/format.js";
import { fromOne } from "../lib/refusals.js";
import { creator } from "../lib/saving.js";
import { can, ROUTING_SCOPES, session } from "../lib/session.js";
import { filterFact } from "../parts/subscribers.js";
import { button } from "../ui/buttons.js";
import { codeBlock, jsonBlock } from "../ui/code.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, select } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { badge, card, chips, emptyState, facts, lacking, notice, page, section } from "../ui/page.js";

const EXAMPLE =
  "select rowcast.expose('order.placed',\n  topic => 'order.created', fields => '{id, total}');";
const LIFETIMES = [
  [3600, "An hour"],
  [86400, "A day"],
  [604800, "A week"],
];

export default async function publicEvents() {
  // Exposures belong to the installation, and their filters may name private columns.
  const [{ types }, { exposures }] = await Promise.all([
    api.get("/catalog"),
    session.identity.operator ? api.get("/exposures") : { exposures: [] },
  ]);
  const declared = new Map(exposures.map((each) => [each.type, each]));
  const outcome = h(".outcome");
  const none = () =>
    emptyState(
      "events",
      "No public events yet",
      "Declare one in your database, with the fields to show.",
      codeBlock(EXAMPLE),
    );
  return page(
    {
      title: "Public events",
      lead: "What your customers can have sent to their own endpoints. They see these fields and no others.",
      actions: can(...ROUTING_SCOPES) ? portalLinkButton(outcome) : lacking(ROUTING_SCOPES, "A portal link"),
    },
    outcome,
    card(
      { flush: true },
      types.length
        ? h(
            ".exposures",
            types.map((each) => row(each, declared.get(each.type))),
          )
        : none(),
    ),
  );
}

function row({ type, description, schema, example }, exposure) {
  const faults = exposure?.faults ?? [];
  const details = facts({
    Fields: chips(Object.keys(schema.properties)),
    Topic: exposure && chips([exposure.topic]),
    Filter: exposure && filterFact(exposure.filter),
    Key: exposure?.key && h("code", exposure.key),
    Lookup: exposure?.lookup && h("code", exposure.lookup),
  });
  return h(
    "details.row",
    h(
      "summary.row-cells",
      icon("chevron"),
      h("span.cell", h("code", type)),
      h("span.cell.muted", description),
      h("span.cell", exposure && (faults.length ? badge("bad", "Faulty") : badge("good", "Healthy"))),
    ),
    h(
      ".row-body.stack",
      faults.map((fault) => notice("bad", fromOne(fault))),
      h(
        ".columns",
        h(".stack", section("Details", details), section("Example", jsonBlock(example))),
        section("JSON Schema", jsonBlock(schema)),
      ),
    ),
  );
}

function portalLinkButton(outcome) {
  function open() {
    const lifetime = select(LIFETIMES[0][0], LIFETIMES);
    const readOnly = checkbox("Read-only", false, "It changes nothing, and shows no secret or header value.");
    const create = creator("/portal-links");
    const onsubmit = async () => {
      const wanted = { expiresIn: Number(lifetime.value), readOnly: readOnly.control.checked };
      const { url, expiresAt } = await create(wanted);
      const text = [
        h("strong", "Copy this link now. "),
        "It works until ",
        exactTime(expiresAt),
        ".",
        codeBlock(url),
      ];
      fill(outcome, notice("good", text, h("a", { href: url, target: "_blank" }, "Open the portal")));
    };
    ask(
      {
        title: "Link to this store's portal",
        text: "Whoever has the link can manage the store's public webhooks, and read its public events.",
        submit: "Create link",
        onsubmit,
      },
      field("expiresIn", "Works for", lifetime),
      readOnly.element,
    );
  }
  return button("Portal link", open, { icon: "plus", look: "primary" });
}
