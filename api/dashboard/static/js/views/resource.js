import { href, path } from "../lib/address.js";
import { api, expected } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactTime, relativeTime } from "../lib/format.js";
import { diff, gist } from "../parts/diff.js";
import { toneOf } from "../parts/events.js";
import { actionButton } from "../ui/buttons.js";
import { jsonBlock } from "../ui/code.js";
import { icon } from "../ui/icons.js";
import { card, chips, emptyState, page } from "../ui/page.js";

const ICONS = { good: "plus", accent: "edit", bad: "trash", warn: "events" };

export default async function resource(_, name, id) {
  const [timeline, outcome] = [h("ol.steps.timeline"), h(".outcome")];
  const older = actionButton("Load older", outcome, loadMore, { look: "small" });
  let before;

  async function loadMore() {
    const { events, nextCursor } = await api.get("/events", { resource: name, resourceId: id, before });
    timeline.append(...events.map(step));
    before = nextCursor;
    older.hidden = !nextCursor;
  }

  // Some keys can't be put in a URL's path. The timeline is then shown without the state, notes and tags.
  const [found] = await Promise.all([
    api.get(path`/resources/${name}/${id}`, { limit: 1 }).catch(expected),
    loadMore(),
  ]);
  const history = timeline.children.length
    ? [timeline, before && h(".actions", older), outcome]
    : emptyState("events", "No events", "The log holds no event of this resource.");
  return page(
    {
      title: `${name} ${id}`,
      parent: ["Events", "/events"],
      status: found.tags?.length > 0 && chips(found.tags),
    },
    h(
      ".with-aside.wide",
      card({ title: "Timeline" }, history),
      h(
        ".stack",
        card({ title: "Last recorded state" }, stateOf(found)),
        found.notes?.length > 0 && card({ title: "Notes" }, found.notes.map(note)),
      ),
    ),
  );
}

function stateOf({ state, stateError, message }) {
  return state ? jsonBlock(state) : h("p.muted", stateError ?? message ?? "It has been deleted.");
}

function note({ text, actor, createdAt }) {
  return h("div", h("p.verbatim", text), h("span.subline", `${actor} · `, relativeTime(createdAt)));
}

function step(event) {
  const tone = toneOf(event.type);
  return h(
    "li",
    h(`span.step-mark.${tone}`, icon(ICONS[tone])),
    h(
      "div",
      h(
        ".title-line",
        h("a", { href: href(path`/events/${event.id}`) }, h("strong", event.type)),
        h("span.subline", exactTime(event.occurredAt), ` · ${event.actor}`),
      ),
      event.changed.length ? diff(event) : h("span.cell", gist(event)),
    ),
  );
}
