import { remember } from "../lib/address.js";
import { api, expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { afterTyping, poll, RETRY_SECONDS } from "../lib/timing.js";
import { gist } from "../parts/diff.js";
import { searchFields, selectionOf, shortcutsTo } from "../parts/event_search.js";
import { eventDetail, eventType } from "../parts/events.js";
import { actorLabel, resourceLabel } from "../parts/resources.js";
import { TRACK_EXAMPLE } from "../parts/tracked_tables.js";
import { codeBlock } from "../ui/code.js";
import { feed } from "../ui/feed.js";
import { card, emptyState, errorNotice, page } from "../ui/page.js";

const CURSOR_EXPIRED = 410;
// The server looks through a limited number of events for each request.
const MOST_EMPTY_PAGES = 10;

export default async function events({ signal, query }) {
  const [results, control] = [h(".results"), h("div")];
  const form = searchFields(query);
  let search = new AbortController();

  async function show() {
    search.abort();
    search = new AbortController();
    const own = AbortSignal.any([signal, search.signal]);
    remember(form.values());
    const selection = selectionOf(form.values());
    results.setAttribute("aria-busy", "true");
    const [list, shortcuts] = await Promise.all([
      eventFeed(own, selection).catch(expected),
      shortcutsTo(selection.search).catch((error) => void expected(error)),
    ]);
    if (own.aborted) return;
    results.removeAttribute("aria-busy");
    const error = list.element ? null : list;
    const isExplained = form.blame(error);
    fill(results, shortcuts, list.element, error && !isExplained && h(".card-body", errorNotice(error)));
    fill(control, list.control);
    if (error?.mayPass) poll(own, RETRY_SECONDS, show);
  }

  await show();
  const toolbar = h(
    ".event-search",
    { role: "search", oninput: afterTyping(() => signal.aborted || show()) },
    form.element,
  );
  return page(
    { title: "Events", lead: "Every write to a tracked table, newest first.", actions: control },
    card({ flush: true }, toolbar, results),
  );
}

function eventFeed(signal, selection) {
  const read = (more) => api.get("/events", { ...selection, ...more });
  let checkedThrough;

  async function load(before) {
    const head = before ? checkedThrough : ((await api.get("/events", { limit: 1 })).events[0]?.id ?? "0");
    let found = await read({ before });
    for (let pages = 1; pages < MOST_EMPTY_PAGES; pages++) {
      if (found.events.length || !found.nextCursor || signal.aborted) break;
      found = await read({ before: found.nextCursor });
    }
    checkedThrough = head;
    return { items: found.events, nextCursor: found.nextCursor };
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
