import { path, refresh } from "../lib/address.js";
import { api, ApiError } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { can } from "../lib/session.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, input } from "../ui/forms.js";
import { card, emptyState, lacking, table } from "../ui/page.js";

export async function secretsPanel() {
  const { secrets } = await api.get("/secrets");
  const actions = can("settings:write")
    ? button("New secret", () => edit(), { icon: "plus", look: "primary" })
    : lacking(["settings:write"], "Changing them");
  return card(
    {
      title: "Secrets",
      lead: "Values for webhooks' headers. They can be replaced, and never read.",
      actions,
      flush: true,
    },
    secrets.length
      ? table(["Name", "In a header", "Updated", ""], secrets.map(row))
      : emptyState("lock", "No secrets yet", "Add one, then write {{secrets.NAME}} in a webhook's header."),
  );
}

function row({ name, updatedAt }) {
  const remove = () =>
    ask({
      title: `Delete ${name}?`,
      text: "Webhooks whose headers use it will fail until it is set again.",
      submit: "Delete secret",
      danger: true,
      onsubmit: () => api.delete(path`/secrets/${name}`).then(refresh),
    });
  return [
    h("strong", name),
    h("code", `{{secrets.${name}}}`),
    relativeTime(updatedAt),
    can("settings:write") && [
      button("Replace", () => edit(name), { look: "small" }),
      " ",
      button("Delete", remove, { look: "small danger" }),
    ],
  ];
}

async function exists(name) {
  return (await api.get("/secrets")).secrets.some((secret) => secret.name === name);
}

function edit(savedName) {
  const name = input(savedName, { class: "mono", placeholder: "CRM_API_KEY" });
  const value = input("", { type: "password", autocomplete: "new-password" });
  const replace = checkbox("Replace the existing secret", false, "Its old value can't be brought back.");
  const withdrawConsent = () => ([replace.element.hidden, replace.control.checked] = [true, false]);
  withdrawConsent();
  name.addEventListener("input", withdrawConsent);
  const onsubmit = async () => {
    // The name becomes part of the URL's path, where these values would select another route.
    if (/^\.*$|\//.test(name.value.trim()))
      throw new ApiError({ error: "Use letters, digits, _ and -.", field: "name" });
    if (!savedName && !replace.control.checked && (await exists(name.value.trim()))) {
      replace.element.hidden = false;
      throw new ApiError({ error: "A secret has this name. Choose another, or replace it.", field: "name" });
    }
    await api.put(path`/secrets/${name.value.trim()}`, { value: value.value });
    refresh();
  };
  ask(
    { title: savedName ? `Replace ${savedName}` : "New secret", submit: "Save secret", onsubmit },
    !savedName && field("name", "Name", name),
    field("value", "Value", value),
    replace.element,
  );
}
