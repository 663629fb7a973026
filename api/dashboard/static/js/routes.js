// Which view an address shows. A view is `async ({signal, query}, ...pathValues) => element`,
// and stops whatever it keeps running when `signal` aborts.

import { href, refresh } from "./lib/address.js";
import { expected } from "./lib/api.js";
import { can, ROUTING_SCOPES, session } from "./lib/session.js";
import { poll, RETRY_SECONDS } from "./lib/timing.js";
import { button, linkButton } from "./ui/buttons.js";
import { card, emptyState, page } from "./ui/page.js";
import deadLetters from "./views/dead_letters.js";
import delivery from "./views/delivery.js";
import doctor from "./views/doctor.js";
import echo from "./views/echo.js";
import event from "./views/event.js";
import events from "./views/events.js";
import flow from "./views/flow.js";
import flowForm from "./views/flow_form.js";
import flows from "./views/flows.js";
import pythonFunction from "./views/function.js";
import overview from "./views/overview.js";
import publicEvents from "./views/public_events.js";
import reference from "./views/reference.js";
import resource from "./views/resource.js";
import settings from "./views/settings.js";
import stores from "./views/stores.js";
import webhook from "./views/webhook.js";
import webhookForm from "./views/webhook_form.js";
import webhooks from "./views/webhooks.js";

const EDITING = ["settings:read", ...ROUTING_SCOPES];
// Any other word in an id's place could name another route of the API, such as /events/stream.
const PLACEHOLDERS = { ":id": "([0-9A-Z]{26})", "*": "([^/]+)" };
const ROUTES = [
  ["/", overview, []],
  ["/events", events, ["events:read"]],
  ["/events/:id", event, ["events:read"]],
  ["/resources/*/*", resource, ["events:read"]],
  ["/webhooks", webhooks, ["settings:read"]],
  ["/webhooks/new", webhookForm, EDITING],
  ["/webhooks/:id", webhook, ["settings:read"]],
  ["/webhooks/:id/edit", webhookForm, EDITING],
  ["/deliveries/:id", delivery, ["settings:read"]],
  ["/public-events", publicEvents, ["events:read"]],
  ["/flows", flows, ["settings:read"]],
  ["/flows/new", flowForm, EDITING],
  ["/flows/:id", flow, ["settings:read"]],
  ["/flows/:id/edit", flowForm, EDITING],
  ["/functions/:id", pythonFunction, ["settings:read"]],
  ["/dead-letters", deadLetters, ["settings:read"]],
  ["/echo", echo, ["settings:read"]],
  ["/stores", stores, ["settings:read"], { operator: true }],
  ["/doctor", doctor, ["settings:read"], { operator: true }],
  ["/settings", settings, []],
  ["/reference", reference, []],
];

export async function viewAt({ path, query }, signal) {
  for (const [pattern, view, scopes, { operator } = {}] of ROUTES) {
    const match = path.match(`^${pattern.replace(/:id|\*/g, (each) => PLACEHOLDERS[each])}/?$`);
    if (!match) continue;
    if (operator && !session.identity.operator) {
      return deadEnd("lock", "Not allowed", "This page needs an operator token.");
    }
    const missing = scopes.filter((scope) => !can(scope));
    if (missing.length) {
      return deadEnd("lock", "Not allowed", `This page needs a token with ${missing.join(" and ")}.`);
    }
    try {
      return await view({ signal, query }, ...match.slice(1).map(decodeURIComponent));
    } catch (error) {
      if (error instanceof URIError) break;
      if (expected(error).status === 404) return deadEnd("info", "Not found", error.message);
      if (error.mayPass) poll(signal, RETRY_SECONDS, refresh);
      const again = button("Try again", refresh);
      return page(
        { title: "Something went wrong" },
        card({}, emptyState("warning", error.message, "", again)),
      );
    }
  }
  return deadEnd("info", "Not found", "There is no page at this address.");
}

function deadEnd(iconName, title, text) {
  const home = linkButton("Go to the overview", href("/"));
  return page({ title }, card({}, emptyState(iconName, text, "", home)));
}
