import { href } from "../lib/address.js";
import { can } from "../lib/session.js";
import { agentsPanel } from "../parts/agents.js";
import { secretsPanel } from "../parts/secrets.js";
import { tokensPanel } from "../parts/tokens.js";
import { card, lacking, linkGroup, page } from "../ui/page.js";

const TABS = [
  { name: "tokens", label: "Tokens", panel: tokensPanel, scopes: ["settings:read"] },
  { name: "secrets", label: "Secrets", panel: secretsPanel, scopes: ["settings:read"] },
  { name: "agents", label: "Agents", panel: agentsPanel, scopes: [] },
];

export default async function settings({ query }) {
  const tab = TABS.find(({ name }) => name === query.tab) ?? TABS.find(({ scopes }) => can(...scopes));
  return page(
    { title: "Settings" },
    linkGroup(
      "tabs",
      "Sections",
      TABS.map((each) => [each.label, href("/settings", { tab: each.name }), each === tab]),
    ),
    can(...tab.scopes) ? await tab.panel() : card({}, lacking(tab.scopes, `Seeing ${tab.name}`)),
  );
}
