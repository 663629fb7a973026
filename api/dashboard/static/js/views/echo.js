import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { can, ROUTING_SCOPES, session } from "../lib/session.js";
import { eventType } from "../parts/events.js";
import { copyable, linkButton } from "../ui/buttons.js";
import { codeBlock, jsonBlock } from "../ui/code.js";
import { feed } from "../ui/feed.js";
import { badge, card, emptyState, page, section } from "../ui/page.js";

export default async function echo({ signal }) {
  const create =
    can(...ROUTING_SCOPES) &&
    linkButton("Create an echo webhook", href("/webhooks/new", { echo: 1 }), {
      icon: "plus",
      look: "primary",
    });
  const list = await feed(signal, {
    kind: "echoes",
    headings: ["Event", "Delivery", "Signature", "When"],
    async load() {
      const { echoes } = await api.get("/events/echo");
      return { items: echoes.map((each) => ({ ...each, id: `${each.deliveryId} ${each.receivedAt}` })) };
    },
    cells: ({ headers, deliveryId, receivedAt }) => [
      eventType(headers[`x-${session.brand.toLowerCase()}-event`] ?? "unknown"),
      h("code.muted", deliveryId),
      badge("good", "Verified"),
      relativeTime(receivedAt),
    ],
    detail,
    empty: session.echoUrl
      ? emptyState(
          "echo",
          "Nothing has arrived yet",
          "Point a webhook at the echo sink and send a test.",
          create,
        )
      : emptyState(
          "echo",
          "The echo sink has no address",
          "Start Rowcast with the URL at which it can reach itself.",
          codeBlock("ROWCAST_PUBLIC_URL=https://events.example.com"),
        ),
  });
  return page(
    {
      title: "Echo",
      lead: "A receiver inside Rowcast, for seeing exactly what an endpoint gets.",
      actions: list.control,
    },
    card(
      { title: "Last 20 requests", actions: session.echoUrl && copyable(session.echoUrl), flush: true },
      list.element,
    ),
  );
}

function detail({ headers, body, deliveryId }) {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return h(
    ".columns",
    section(
      "Headers",
      codeBlock(lines.sort().join("\n")),
      Object.values(headers).includes("[redacted]") &&
        h("p.muted", "Values are kept only of the headers that Rowcast sets, as others may be secret."),
      h("a", { href: href(path`/deliveries/${deliveryId}`) }, "Open the delivery"),
    ),
    section("Body", jsonBlock(body)),
  );
}
