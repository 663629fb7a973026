// Presets, which fill in the webhook form for a chat service or a search index.

import { path } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { button } from "../ui/buttons.js";
import { ask } from "../ui/dialog.js";
import { field, input, textIn } from "../ui/forms.js";
import { card } from "../ui/page.js";

/** `onFilled` gets the subscription's fields, and the named secrets that it needs and the store lacks. */
export function presetPicker(presets, onFilled) {
  function choose({ name, title, description, parameters }) {
    const controls = parameters.map((each) => input(each.default, { placeholder: each.example }));
    async function onsubmit() {
      const values = Object.fromEntries(parameters.map((each, place) => [each.name, controls[place].value]));
      const [filled, { secrets }] = await Promise.all([
        api.post("/presets/fill", { preset: name, values }),
        api.get("/secrets"),
      ]);
      const isUnset = (wanted) => !secrets.some((secret) => secret.name === wanted.name);
      onFilled(filled.subscription, filled.secrets.filter(isUnset));
    }
    ask(
      {
        title,
        text: `${description} This replaces what the form holds.`,
        submit: "Fill in the form",
        onsubmit,
      },
      parameters.map((each, place) =>
        field(
          `values.${each.name}`,
          each.name.replace(/^./, (c) => c.toUpperCase()),
          controls[place],
          each.description,
        ),
      ),
    );
  }
  return h(
    ".actions",
    { role: "group", "aria-label": "Presets" },
    h("span.muted", "Start from a preset:"),
    presets.map((preset) => button(preset.title, () => choose(preset), { look: "small" })),
  );
}

/** Gives `element`, and `save(url)`, which sets those of the secrets that were given a value. */
export function neededSecrets(secrets) {
  const controls = secrets.map(() => input("", { type: "password", autocomplete: "new-password" }));
  const fields = secrets.map(({ name, description }, place) =>
    field(`secrets.${name}`, name, controls[place], description),
  );
  async function save(url) {
    for (const [place, { name }] of secrets.entries()) {
      const typed = textIn(controls[place]);
      // Chat services show their webhook as one URL, of which the secret is only the end.
      const value = url && typed?.startsWith(url) ? typed.slice(url.length).replace(/^[/?]/, "") : typed;
      if (value) await api.put(path`/secrets/${name}`, { value });
    }
  }
  const lead = "It can't deliver until these are set, here or in Settings.";
  return { element: secrets.length > 0 && card({ title: "Secrets", lead }, fields), save };
}
