// JSON Schema, as the API's own document uses it.

import { h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { icon } from "../ui/icons.js";
import { badge, table } from "../ui/page.js";

/** A table of an object's fields. Nested objects open on demand, as a schema may contain itself. */
export function schemaTable(schema, components, { marksRequired }) {
  const { properties = {}, required = [] } = resolve(schema, components);
  const row = ([name, each]) => {
    const forms = formsOf(each);
    const nested = [...new Set(forms.flatMap(objectsIn))];
    return [
      [h("code.nowrap", name), " ", marksRequired && required.includes(name) && badge("neutral", "required")],
      [
        h("code.muted", typeOf(each), (each.default ?? null) !== null && ` = ${stringify(each.default)}`),
        h("p", withCode([each, ...forms].find((form) => form.description)?.description ?? "")),
        nested
          .filter((form) => resolve(form, components).properties)
          .map((form, place) => disclosure(form, place, components, { marksRequired })),
      ],
    ];
  };
  const rows = Object.entries(properties).map(row);
  return rows.length ? h(".boxed.fields", table(["Field", "Type"], rows)) : null;
}

/** Descriptions mark code with backticks. */
export function withCode(text) {
  return text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));
}

function disclosure(reference, place, components, options) {
  const ontoggle = () =>
    element.children.length === 1 &&
    element.append(schemaTable(reference, components, options) ?? "It has no fields.");
  const element = h(
    "details.disclosure",
    { ontoggle },
    h("summary", icon("chevron"), labelOf(resolve(reference, components), place)),
  );
  return element;
}

/** The forms of a union are told apart by the field that has one fixed value, such as an action's `type`. */
function labelOf({ properties }, place) {
  const [name, tag] = Object.entries(properties).find(([, each]) => each.enum?.length === 1) ?? [];
  if (tag) return `Fields if ${name} is ${stringify(tag.enum[0])}`;
  return place ? "Fields of another form" : "Fields";
}

const nameOf = (reference) => reference.$ref.split("/").at(-1);
const resolve = (schema, components) => (schema.$ref ? components[nameOf(schema)] : schema);
export const formsOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(formsOf) ?? [schema];
const objectsIn = (form) => (form.items ? formsOf(form.items).flatMap(objectsIn) : form.$ref ? [form] : []);

function typeOf(schema) {
  const one = (form) => {
    if (form.$ref) return "object";
    if (form.enum) return form.enum.map((value) => stringify(value)).join(" | ");
    if (form.items) return `array of ${typeOf(form.items)}`;
    return form.format ?? form.type ?? "any";
  };
  return [...new Set(formsOf(schema).map(one))].join(" | ");
}
