import { remember } from "../lib/address.js";
import { api, expected } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { afterTyping } from "../lib/timing.js";
import { gist } from "../parts/diff.js";
import { eventDetail, eventType } from "../parts/events.js";
import { actorLabel, resourceLabel } from "../parts/resources.js";
import { knownPatterns } from "../parts/topic_input.js";
import { TRACK_EXAMPLE } from "../parts/tracked_tables.js";
import { codeBlock } from "../ui/code.js";
import { feed } from "../ui/feed.js";
import { field, input, setFieldError } from "../ui/forms.js";
import { card, emptyState, errorNotice, page } from "../ui/page.js";

const CURSOR_EXPIRED = 410;
const SELECTORS = {
  type: ["Type", "order.*"],
  resource: ["Resource", "order"],
  resourceId: ["Resource ID", "42"],
  actor: ["Actor", "user:42"],
  transactionId: ["Transaction", "88213"],
  filter: ["Filter", "data.total > 100"],
};

export default async function events({ signal, query }) {
  const [results, control] = [h("div"), h("div")];
  const selectors = Object.entries(SELECTORS).map(([name, [label, placeholder]]) => {
    const box = input(query[name], { class: "mono", placeholder });
    return { name, box, element: field(name, label, box) };
  });
  let search = new AbortController();

  async function show() {
    search.abort();
    const own = (search = new AbortController());
    const selection = Object.fromEntries(selectors.map(({ name, box }) => [name, box.value.trim()]));
    remember(selection);
    const list = await eventFeed(AbortSignal.any([signal, own.signal]), selection).catch(expected);
    if (own.signal.aborted) return;
    const refused = selectors.find(({ name }) => name === list.field?.split("[")[0]);
    for (const each of selectors) setFieldError(each.element, each === refused ? list.message : null);
    fill(results, list.element ?? (!refused && h(".card-body", errorNotice(list))));
    fill(control, list.control);
  }

  await show();
  const toolbar = h(
    ".toolbar",
    { role: "search", oninput: afterTyping(() => signal.aborted || show()) },
    selectors.map((each) => each.element),
  );
  // Suggestions are a convenience, so the list doesn't wait for them.
  api.get("/events/vocabulary").then((vocabulary) => {
    suggest(
      selectors[0].box,
      knownPatterns(vocabulary).map(([pattern]) => pattern),
    );
    suggest(
      selectors[1].box,
      vocabulary.resources.map((each) => each.resource),
    );
  }, expected);
  return page(
    { title: "Events", lead: "Every write to a tracked table, newest first.", actions: control },
    card({ flush: true }, toolbar, results),
  );
}

function suggest(box, values) {
  const list = h(
    "datalist",
    { id: uniqueId() },
    values.map((value) => h("option", value)),
  );
  box.setAttribute("list", list.id);
  box.after(list);
}

function eventFeed(signal, selection) {
  const read = (more) => api.get("/events", { ...selection, ...more });
  let checkedThrough;

  async function load(before) {
    const head = before ? checkedThrough : ((await api.get("/events", { limit: 1 })).events[0]?.id ?? "0");
    const { events, nextCursor } = await read({ before });
    checkedThrough = head;
    return { items: events, nextCursor };
  }

  // Looks only at what is new, as a filter that rarely matches makes each full load a long scan.
  async function isStale() {
    try {
      const { events, nextCursor } = await read({ since: checkedThrough, limit: 1 });
      if (!events.length) checkedThrough = nextCursor;
      return events.length > 0;
    } catch (error) {
      if (error.status === CURSOR_EXPIRED) return true;
      throw error;
    }
  }

  return feed(signal, {
    kind: "events",
    headings: ["Type", "Resource", "Change", "Actor", "When"],
    load,
    isStale,
    cells: (event) => [
      eventType(event.type),
      resourceLabel(event),
      gist(event),
      h("span.muted", actorLabel(event)),
      relativeTime(event.occurredAt),
    ],
    detail: eventDetail,
    empty: Object.values(selection).some(Boolean)
      ? emptyState(
          "events",
          "No event matches",
          "Widen the search, or leave this open: a match appears as soon as it happens.",
        )
      : emptyState(
          "events",
          "No events yet",
          "Track a table, then write to it. The event appears here at once.",
          codeBlock(TRACK_EXAMPLE),
        ),
  });
}
