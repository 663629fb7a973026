// The request that the webhook form's settings would send for a real event.

import { api, expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { parse } from "../lib/json.js";
import { fromOne } from "../lib/refusals.js";
import { codeBlock, jsonBlock } from "../ui/code.js";
import { card } from "../ui/page.js";

/** `draft()` gives the form's subscription, or null if it has no request. Call `show(event)` after each edit. */
export function requestPreview(draft) {
  const body = h(".request-preview");
  const element = card({ title: "The request", lead: "For the newest match. Nothing is sent." }, body);
  let latest;

  async function contentFor(event) {
    try {
      const subscription = event && draft();
      if (!subscription) return null;
      const request = await api.post("/subscriptions/preview", { subscription, eventId: event.id });
      const headers = Object.entries(request.headers).map((pair) => pair.join(": "));
      return [
        codeBlock([`${request.method} ${request.url}`, ...headers].join("\n")),
        request.body !== "" && jsonBlock(parse(request.body)),
      ];
    } catch (error) {
      return h("p.muted", fromOne(expected(error).message));
    }
  }

  async function show(event) {
    const own = (latest = contentFor(event));
    const content = await own;
    if (own !== latest) return;
    element.hidden = !content;
    fill(body, content);
  }

  element.hidden = true;
  return { element, show };
}
