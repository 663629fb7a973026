// What a webhook's requests look like: their method, path and body, or a batch of envelopes.

import { h } from "../lib/dom.js";
import { stringify } from "../lib/json.js";
import {
  checkbox,
  disclosure,
  field,
  input,
  jsonIn,
  numberIn,
  select,
  textarea,
  textIn,
} from "../ui/forms.js";

const CONTENT_TYPES = ["application/json", "application/cloudevents+json"];
const EXAMPLE =
  '[{"method": "PUT", "path": "/documents/{{resourceId}}", "body": {"title": "{{data.name}}"}}]';

/** Gives `element`, and `value()` with the API's names. */
export function requestOptions(saved) {
  const text = saved.requests ? stringify(saved.requests, 2) : "";
  const rows = Math.min(Math.max(text.split("\n").length, 3), 18);
  const requests = textarea(text, { class: "mono", rows, placeholder: EXAMPLE });
  const deleteOldKeys = checkbox(
    "Delete a changed key's old document",
    saved.deleteOldKeys,
    "When a row's key changes, the old key is also delivered as deleted.",
  );
  const contentType = select(
    saved.contentType ?? CONTENT_TYPES[0],
    CONTENT_TYPES.map((each) => [each, each]),
  );
  const maxEvents = input(saved.batch?.maxEvents, { inputmode: "numeric", placeholder: "No batches" });
  const maxWait = input(saved.batch?.maxWaitMs, { inputmode: "numeric", placeholder: 0 });
  const element = disclosure(
    "Shape or batch the requests",
    saved.requests || saved.batch,
    field(
      "requests",
      "Requests",
      requests,
      "A JSON list. The first entry that fits an event shapes its request.",
    ),
    deleteOldKeys.element,
    field("contentType", "Content type", contentType),
    h(
      ".field-row",
      field("batch", "Events in a batch", maxEvents),
      field("batch.maxWaitMs", "Wait for a batch to fill (ms)", maxWait),
    ),
  );
  const value = () => ({
    requests: textIn(requests) && jsonIn(requests, "requests"),
    deleteOldKeys: deleteOldKeys.control.checked,
    contentType: contentType.value,
    batch: textIn(maxEvents) && { maxEvents: numberIn(maxEvents), maxWaitMs: numberIn(maxWait) ?? 0 },
  });
  return { element, value };
}
