// Topic patterns as tags, with suggestions from the types that the store has seen.

import { fill, h, uniqueId } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { iconButton } from "../ui/buttons.js";

const MOST_SUGGESTIONS = 8;

/** Every pattern worth offering, as `[pattern, note]`. */
export function knownPatterns({ topics, resources, aliases }) {
  const rowTypes = resources
    .filter(({ tables }) => tables.length)
    .flatMap(({ resource }) => ["created", "updated", "deleted"].map((verb) => `${resource}.${verb}`));
  const notes = new Map([
    ...resources.map(({ resource }) => [`${resource}.*`, "all its events"]),
    ...rowTypes.map((type) => [type, "none yet"]),
    ...topics.filter(({ busTopic }) => !busTopic).map(({ type, count }) => [type, plural(count, "event")]),
    ...aliases.map(({ type, topic }) => [type, `alias of ${topic}`]),
  ]);
  return [["*", "everything"], ...[...notes].sort(([a], [b]) => (a < b ? -1 : 1))];
}

/** Gives `element` and `value()`. Every change sends an `input` event, as from a plain control. */
export function topicInput(initial, vocabulary) {
  const topics = new Set(initial);
  const known = knownPatterns(vocabulary);
  const tags = h("span.chips");
  const list = h("ul.suggestions", {
    id: uniqueId(),
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  const text = h("input", {
    role: "combobox",
    "aria-controls": list.id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    onkeydown,
    oninput: (event) => event.isTrusted && suggest(),
    onclick: () => suggest(),
    onblur: () => offer([]),
  });
  let offered = [];
  let active = -1;

  // What is typed and not yet a tag counts too, so that saving never drops it.
  const typed = () => text.value.split(/[\s,]+/).filter(Boolean);

  function suggest() {
    const wanted = text.value.trim().toLowerCase();
    offer(
      known
        .filter(([pattern]) => pattern.includes(wanted) && !topics.has(pattern))
        .slice(0, MOST_SUGGESTIONS),
    );
  }

  function offer(patterns, chosen = -1) {
    [offered, active] = [patterns, chosen];
    const option = ([pattern, note], place) =>
      h(
        "li",
        {
          id: `${list.id}-${place}`,
          role: "option",
          "aria-selected": String(place === active),
          // Keeps the focus in the input.
          onmousedown: (event) => event.preventDefault(),
          onclick: () => add([pattern]),
        },
        h("code", pattern),
        h("span.muted", note),
      );
    fill(list, offered.map(option));
    list.hidden = !offered.length;
    text.setAttribute("aria-expanded", String(offered.length > 0));
    text.setAttribute("aria-activedescendant", active < 0 ? "" : `${list.id}-${active}`);
  }

  function add(patterns) {
    for (const pattern of patterns) topics.add(pattern);
    text.value = "";
    changed();
  }

  function remove(pattern) {
    topics.delete(pattern);
    text.focus();
    changed();
  }

  function changed() {
    offer([]);
    drawTags();
    text.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function drawTags() {
    text.placeholder = topics.size ? "" : "order.*";
    fill(
      tags,
      [...topics].map((topic) =>
        h(
          "code.chip",
          topic,
          iconButton("close", `Remove ${topic}`, () => remove(topic)),
        ),
      ),
    );
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      if (!offered.length) suggest();
      offer(offered, (Math.max(active, step < 0 ? 0 : -1) + step + offered.length) % offered.length);
    } else if (event.key === "Enter" && active >= 0) add([offered[active][0]]);
    else if (["Enter", ",", " "].includes(event.key)) add(typed());
    else if (event.key === "Backspace" && !text.value && topics.size) remove([...topics].at(-1));
    else if (event.key === "Escape") offer([]);
    else return;
    event.preventDefault();
  }

  drawTags();
  return { element: h(".input.tags", tags, text, list), value: () => [...new Set([...topics, ...typed()])] };
}
