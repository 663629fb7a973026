import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { copyable } from "../ui/buttons.js";
import { jsonBlock } from "../ui/code.js";
import { card, facts, section } from "../ui/page.js";

export function agentsPanel() {
  const url = session.publicUrl ? `${session.publicUrl}/mcp` : new URL("mcp", location.href).href;
  const client = (rowcast) => jsonBlock({ mcpServers: { rowcast } });
  return card(
    {
      title: "Connect an agent",
      lead: "Over MCP, an agent can read events and manage its own webhooks and flows.",
    },
    facts({
      Endpoint: copyable(url),
      Token:
        "Give each agent its own, with only the scopes that it needs. Its writes are attributed to that token.",
      "Waking it":
        "Create a webhook whose target is an agent. It gets each event as a CloudEvents batch, with its bearer token.",
    }),
    h(
      ".columns",
      section("Over HTTP", client({ type: "http", url, headers: { Authorization: "Bearer <token>" } })),
      section(
        "As a local command",
        client({
          command: "rowcast",
          args: ["mcp"],
          env: { ROWCAST_DATABASE_URL: "<database URL>", ROWCAST_TOKEN: "<token>" },
        }),
      ),
    ),
  );
}
