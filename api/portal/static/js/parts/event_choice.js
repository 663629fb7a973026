// Choosing an endpoint's events: all, whole groups such as `order.*`, or single types.

import { h } from "../../shared/lib/dom.js";
import { checkbox, errorPlace, input, setFieldError } from "../../shared/ui/forms.js";
import { takesAll } from "./endpoint_state.js";

const SEARCH_FROM = 12;

export function eventChoice(topics, types) {
  const all = checkbox("All events", takesAll(topics), "Including types that are added later.");
  const choice = (topic, label, hint) => ({ topic, ...checkbox(label, topics.includes(topic), hint) });
  const groups = [...Map.groupBy(types, ({ type }) => type.split(".")[0])].map(([name, members]) => ({
    whole: choice(`${name}.*`, `All ${name.replaceAll("_", " ")} events`),
    members: members.map(({ type, description }) => choice(type, h("code", type), description)),
  }));
  // A pattern that was set through the API, or a type that is no longer offered, stays until it is unticked.
  const offered = new Set(
    groups.flatMap(({ whole, members }) => [whole, ...members]).map(({ topic }) => topic),
  );
  for (const topic of topics.filter((each) => !offered.has(each) && !takesAll([each]))) {
    groups.push({ whole: choice(topic, h("code", topic)), members: [] });
  }
  for (const group of groups) {
    group.element = h(
      ".choice-group",
      [group.whole, ...group.members].map(({ element }) => element),
    );
  }
  const search = input("", { type: "search", placeholder: "Search", "aria-label": "Search the event types" });
  const noMatch = h("p.muted", "No event type matches your search.");
  const list = h(
    ".choices",
    types.length >= SEARCH_FROM && search,
    groups.map(({ element }) => element),
    noMatch,
  );
  const error = errorPlace("topics");

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const fits = ({ element }) => element.textContent.toLowerCase().includes(wanted);
    list.hidden = all.control.checked || !groups.length;
    for (const { whole, members, element } of groups) {
      for (const member of members) {
        // A group's tick covers its members, which show as ticked until it is taken away.
        if (member.control.disabled !== whole.control.checked) member.control.checked = whole.control.checked;
        member.control.disabled = whole.control.checked;
        member.element.hidden = !fits(member);
      }
      element.hidden = ![whole, ...members].some(fits);
    }
    noMatch.hidden = groups.some(({ element }) => !element.hidden);
  }

  function value() {
    if (all.control.checked) return ["*"];
    const ticked = ({ control }) => control.checked;
    return groups
      .flatMap(({ whole, members }) => (ticked(whole) ? [whole] : members.filter(ticked)))
      .map(({ topic }) => topic);
  }

  function oninput() {
    setFieldError(error, null);
    draw();
  }

  draw();
  return {
    element: h("fieldset", { oninput }, h("legend", "Events to send"), error, all.element, list),
    value,
  };
}
