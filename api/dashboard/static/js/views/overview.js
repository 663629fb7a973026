import { href, path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { can } from "../lib/session.js";
import { chartGrid, deliveryCharts, eventChart } from "../parts/activity.js";
import { missingFieldNotices } from "../parts/missing_fields.js";
import { stateBadge } from "../parts/subscribers.js";
import { trackedTablesCard } from "../parts/tracked_tables.js";
import { live } from "../ui/live.js";
import { card, lacking, linkGroup, page, table } from "../ui/page.js";
import { lastDelivery, noWebhooks } from "./webhooks.js";

const PERIODS = { hour: "Hour", day: "Day", week: "Week" };

export default async function overview({ signal, query }) {
  const period = Object.hasOwn(PERIODS, query.period) ? query.period : "hour";
  const choices = Object.entries(PERIODS).map(([each, label]) => [
    label,
    href("/", { period: each }),
    each === period,
  ]);
  const load = (scope, route) => can(scope) && api.get(route, { period });
  const [charts, webhooks, tables, missingFields] = await Promise.all([
    live(
      signal,
      period === "hour" ? 5 : 60,
      () =>
        Promise.all([load("events:read", "/activity/events"), load("settings:read", "/activity/deliveries")]),
      ([events, deliveries]) => [
        chartGrid([
          ...(events ? [eventChart(events.buckets, period)] : []),
          ...(deliveries ? deliveryCharts(deliveries.buckets, period) : []),
        ]),
        !events && lacking(["events:read"], "Seeing events"),
        !deliveries && lacking(["settings:read"], "Seeing webhooks, deliveries and tables"),
      ],
    ),
    can("settings:read") && live(signal, 5, () => api.get("/subscriptions"), webhookHealth),
    can("settings:read") && trackedTablesCard(signal),
    can("settings:read") && missingFieldNotices(),
  ]);
  return page(
    { title: "Overview", actions: linkGroup("segments", "Period", choices) },
    missingFields,
    charts,
    h(
      ".columns",
      webhooks &&
        card(
          { title: "Webhooks", actions: h("a", { href: href("/webhooks") }, "View all"), flush: true },
          webhooks,
        ),
      tables,
    ),
  );
}

function webhookHealth({ subscriptions }) {
  if (!subscriptions.length) return noWebhooks();
  const row = (each) => [
    h("a.row-link", { href: href(path`/webhooks/${each.id}`) }, each.name),
    stateBadge(each),
    lastDelivery(each),
  ];
  return table(["Name", "Status", "Last delivery"], subscriptions.map(row));
}
