// An endpoint's own request headers, a row for each.

import { ApiError } from "../../shared/lib/api.js";
import { h } from "../../shared/lib/dom.js";
import { button, iconButton } from "../../shared/ui/buttons.js";
import { errorPlace, input } from "../../shared/ui/forms.js";
import { icon } from "../../shared/ui/icons.js";

export function headerRows(headers) {
  const addButton = button("Add header", () => add("", "").focus(), { icon: "plus", look: "small" });
  const actions = h(".actions", addButton);
  const hint = h("p.hint", "Sent with every request, for example if your server needs an API key.");
  const rows = h(".section", hint, errorPlace("headers"), actions);

  function add(savedName, savedValue) {
    const name = input(savedName, { class: "mono", "aria-label": "Header name", placeholder: "Name" });
    const value = input(savedValue, { class: "mono", "aria-label": "Header value", placeholder: "Value" });
    const remove = () => {
      row.remove();
      addButton.focus();
    };
    const row = h(".header-row", name, value, iconButton("close", "Remove header", remove));
    actions.before(row);
    return name;
  }

  function value() {
    const pairs = [...rows.querySelectorAll(".header-row")]
      .map((row) => [...row.querySelectorAll("input")].map((each) => each.value.trim()))
      .filter((pair) => pair.some(Boolean));
    if (new Set(pairs.map(([name]) => name.toLowerCase())).size < pairs.length) {
      throw new ApiError({ error: "Two of these headers have the same name.", field: "headers" });
    }
    return Object.fromEntries(pairs);
  }

  for (const pair of Object.entries(headers)) add(...pair);
  const open = Object.keys(headers).length > 0;
  return {
    element: h("details.disclosure", { open }, h("summary", icon("chevron"), "Custom headers"), rows),
    value,
  };
}
