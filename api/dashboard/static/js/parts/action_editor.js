// The list of actions in the flow form.

import { fill, h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { button, iconButton } from "../ui/buttons.js";
import { errorPlace, field, input, jsonIn, select, textarea } from "../ui/forms.js";
import { ACTIONS } from "./actions.js";
import { bearerField } from "./bearer_input.js";
import { filterField } from "./filter_input.js";
import { topicInput } from "./topic_input.js";
import { waitField } from "./wait_input.js";

// Each of these makes one field from an action's saved value, as `{element, value()}`. Undefined is left out.
const plain = (control, read) => (label, hint) => (name, saved) => {
  const element = control(saved);
  return { element: field(name, label, element, hint), value: () => read(element, name) };
};
const line = plain(input, ({ value }) => value.trim());
const text = plain(textarea, ({ value }) => value);
const optionalText = plain(textarea, ({ value }) => value || undefined);
const json = plain((saved) => textarea(stringify(saved ?? {}, 2), { class: "mono" }), jsonIn);
const lines = plain(
  (saved) => textarea([saved ?? []].flat().join("\n"), { rows: 2 }),
  ({ value }) =>
    value
      .split("\n")
      .map((each) => each.trim())
      .filter(Boolean),
);

function cancelOn(name, saved, { vocabulary }) {
  const topics = topicInput(saved?.topics ?? [], vocabulary);
  const filter = filterField(`${name}.filter`, saved?.filter, { label: "And only if" });
  const hint = "Optional. The run ends if the same resource gets such an event first.";
  return {
    element: [field(`${name}.topics`, "Cancel on", topics.element, hint), filter.element],
    value: () =>
      topics.value().length || filter.value()
        ? { topics: topics.value(), filter: filter.value() }
        : undefined,
  };
}

const REQUEST = { url: line("URL"), bearer: (name, _, { action }) => bearerField(name, action.bearerSet) };
const FIELDS = {
  email: {
    to: lines("To", "One address a line."),
    subject: line("Subject"),
    text: text("Text"),
    html: optionalText("HTML", "Optional."),
  },
  note: { text: text("Note") },
  tag: { add: lines("Add tags", "One a line."), remove: lines("Remove tags") },
  webhook: REQUEST,
  wake_agent: REQUEST,
  publish: { topic: line("Bus topic"), eventType: line("Event type"), payload: json("Payload") },
  wait: { seconds: waitField, cancelOn },
};

// A new action needs an id too. If it replaced all the others, the edit would otherwise have no ids, and the API
// would take it for an old action and give it that one's bearer.
const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(16);

/** Gives `element` and `value()`. */
export function actionEditor(saved, vocabulary) {
  const list = h(".stack");
  const editors = saved.map(editorOf);
  const kind = select(
    "note",
    Object.entries(ACTIONS).map(([type, { label }]) => [type, label]),
    { "aria-label": "Kind of action" },
  );

  function editorOf(action) {
    const fields = Object.entries(FIELDS[action.type]).map(([name, make]) => [
      name,
      make(`actions[0].${name}`, action[name], { action, vocabulary }),
    ]);
    const mark = h("span.step-mark.accent");
    const editor = {
      mark,
      // With `bearerSet`, the API refuses an edit that would lose the bearer.
      value: () => ({
        id: action.id,
        type: action.type,
        bearerSet: action.bearerSet,
        ...Object.fromEntries(fields.map(([name, each]) => [name, each.value()])),
      }),
      element: h(
        "section.action-editor",
        h(
          "header",
          mark,
          h("h3", ACTIONS[action.type].label),
          iconButton("up", "Move up", (event) => move(editor, -1, event)),
          iconButton("down", "Move down", (event) => move(editor, 1, event)),
          iconButton("trash", "Remove action", () => remove(editor)),
        ),
        errorPlace("actions[0]"),
        fields.map(([, each]) => each.element),
      ),
    };
    return editor;
  }

  function move(editor, step, { currentTarget }) {
    const place = editors.indexOf(editor);
    editors.splice(place, 1);
    editors.splice(Math.max(place + step, 0), 0, editor);
    draw();
    currentTarget.focus();
  }

  function remove(editor) {
    editors.splice(editors.indexOf(editor), 1);
    draw();
    kind.focus();
  }

  function add() {
    editors.push(editorOf({ id: newId(), type: kind.value }));
    draw();
    editors.at(-1).element.querySelector("input, textarea").focus();
  }

  function draw() {
    editors.forEach(({ element, mark }, place) => {
      mark.textContent = place + 1;
      for (const { dataset } of element.querySelectorAll("[data-field]"))
        dataset.field = dataset.field.replace(/\d+/, place);
    });
    fill(
      list,
      editors.map(({ element }) => element),
    );
    list.hidden = !editors.length;
  }

  function value() {
    return editors.map((editor, place) => {
      try {
        return editor.value();
      } catch (error) {
        error.field = error.field?.replace(/\d+/, place);
        throw error;
      }
    });
  }

  draw();
  const adder = h(".adder", kind, button("Add action", add, { icon: "plus" }));
  return { element: [errorPlace("actions"), list, adder], value };
}
