import { h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import { copyButton } from "./buttons.js";

const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*":?|-?\d[\d.eE+-]*|true|false|null)/;

export function codeBlock(text, shown = text) {
  return h(".code-block", h("pre", { tabindex: 0 }, shown), copyButton(text));
}

export function jsonBlock(value) {
  const text = stringify(value, 2);
  // The pattern has a capturing group, so split() puts the tokens at the odd indexes.
  const parts = text
    .split(JSON_TOKEN)
    .map((part, place) => (place % 2 ? h(`span.${kindOf(part)}`, part) : part));
  return codeBlock(text, h("code.json", parts));
}

function kindOf(token) {
  if (token.endsWith(":")) return "json-key";
  return token.startsWith('"') ? "json-string" : "json-literal";
}
