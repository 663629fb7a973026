import { api, expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { parse, stringify } from "../lib/json.js";
import { keep, recall } from "../lib/places.js";
import { poll } from "../lib/timing.js";
import { timelineLink } from "../parts/resources.js";
import { timelineStep } from "../parts/timeline.js";
import { actionButton } from "../ui/buttons.js";
import { jsonBlock } from "../ui/code.js";
import { keepingFocus } from "../ui/live.js";
import { card, chips, emptyState, errorNotice, page } from "../ui/page.js";

export default async function resource({ signal }, name, id) {
  const load = (before) => api.get("/timeline", { resource: name, resourceId: id, before });
  const [history, aside, tags] = [h(".stack"), h(".stack"), h("span")];
  const [trouble, outcome] = [h(".outcome"), h(".outcome")];
  const olderButton = actionButton("Load older", outcome, loadOlder, { look: "small" });
  const left = recall("timeline");
  let newest = left?.newest ?? (await load());
  let { entries, nextCursor } = left ?? newest;
  keep("timeline", signal, () => ({ newest, entries, nextCursor }));

  function draw() {
    const steps = entries.map((entry) => timelineStep(entry, name));
    keepingFocus(history, () =>
      fill(
        history,
        steps.length
          ? h("ol.steps.timeline", steps)
          : emptyState("events", "No events", "The log holds no event of this resource."),
        nextCursor && h(".actions", olderButton),
        outcome,
      ),
    );
    fill(tags, newest.tags.length > 0 && chips(newest.tags));
    fill(
      aside,
      card({ title: "Last recorded state" }, stateOf(newest)),
      newest.notes.length > 0 && card({ title: "Notes" }, newest.notes.map(note)),
    );
  }

  async function loadOlder() {
    const from = nextCursor;
    const older = await load(from);
    if (from !== nextCursor) return;
    [entries, nextCursor] = [[...entries, ...older.entries], older.nextCursor];
    draw();
  }

  async function keepUp() {
    const latest = await load();
    if (stringify(latest) === stringify(newest)) return;
    newest = latest;
    // Older pages stay, unless so much has happened that there would be a gap before them.
    const joint = entries.findIndex((entry) => entry.id === latest.nextCursor);
    if (joint < 0) ({ entries, nextCursor } = latest);
    else entries = [...latest.entries, ...entries.slice(joint + 1)];
    draw();
  }

  if (left) await keepUp();
  draw();
  poll(signal, 3, () =>
    keepUp().then(
      () => fill(trouble),
      (error) => fill(trouble, errorNotice(expected(error))),
    ),
  );
  return page(
    {
      title: `${name} ${newest.resourceId}`,
      parent: ["Events", "/events"],
      status: tags,
      lead: keyOf(newest),
    },
    trouble,
    h(".with-aside.wide", card({ title: "Timeline" }, history), aside),
  );
}

/** Says which value of a composite key is which column's. */
function keyOf({ key, resourceId }) {
  let values;
  try {
    values = key.length > 1 && parse(resourceId);
  } catch {
    // The table had another key when this id was recorded.
  }
  if (!Array.isArray(values) || values.length !== key.length) return null;
  return chips(key.map((column, place) => `${column} = ${stringify(values[place])}`));
}

function stateOf({ state, stateError, entries }) {
  const last = entries.find(({ event }) => !event || event.table || event.type.endsWith(".erased"));
  if (last?.kind === "moved")
    return h("p.muted", "No row has this key. It became ", timelineLink(last.event), ".");
  if (state) return jsonBlock(state);
  if (stateError) return h("p.muted", stateError.replace(" by that time", ""));
  if (last?.kind === "truncated") return h("p.muted", "A TRUNCATE removed it.");
  return h("p.muted", last?.event?.type.endsWith(".erased") ? "It has been erased." : "It has been deleted.");
}

function note({ text, actor, createdAt }) {
  return h("div", h("p.verbatim", text), h("span.subline", `${actor} · `, relativeTime(createdAt)));
}
