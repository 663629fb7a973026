// How a form saves: without creating an object twice, and without overwriting somebody else's edit.

import { api, ApiError, etagOf } from "./api.js";
import { stringify } from "./json.js";

// `crypto.randomUUID` is missing on a page that is served over plain HTTP.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Gives a function that posts a form's values. Calling it again after a lost answer creates nothing new. */
export function creator(route, client = api) {
  let key = newKey();
  return async (values) => {
    try {
      return await client.post(route, values, { "Idempotency-Key": key });
    } catch (error) {
      if (error.field !== "Idempotency-Key") throw error;
      key = newKey();
      throw new ApiError({
        error: "Your earlier attempt did create one, as the form was then. Submit again to create another.",
      });
    }
  };
}

/**
 * Gives a function that saves a form's changes to `saved`, the answer that the form was filled from.
 *
 * An edit made elsewhere in the meantime is kept if it touched other fields. If it touched the same ones, the
 * function throws once, and the next call replaces that edit.
 */
export function editor(route, saved, client = api) {
  let seen = saved;
  // What an edit elsewhere has changed, and the user has not been told about.
  const unseen = new Set();

  return async function save(changes) {
    const contested = Object.keys(changes).filter((name) => unseen.delete(name));
    if (contested.length) throw conflictIn(contested);
    try {
      return await client.patch(route, changes, { "If-Match": etagOf(seen) });
    } catch (error) {
      if (error.status !== 412) throw error;
      const latest = await client.get(route);
      // A proxy that drops or rewrites ETags would otherwise cause an endless loop.
      if (etagOf(latest) === etagOf(seen)) throw error;
      for (const name of Object.keys(latest)) {
        if (mayDiffer(seen[name], latest[name], changes[name])) unseen.add(name);
      }
      seen = latest;
      return save(changes);
    }
  };
}

/** Bearers are never shown, so a change that sets one must assume that the other edit did too. */
function mayDiffer(before = null, after = null, change = null) {
  return stringify(before) !== stringify(after) || stringify(change).includes('"bearer":');
}

function conflictIn(names) {
  const words = names.map((name) => name.replace(/Ms$/, "").replace(/[A-Z]/g, " $&").toLowerCase());
  const error =
    `Not saved. While this form was open, somebody else changed: ${words.join(", ")}. ` +
    "Save again to replace their change with yours, or cancel to keep theirs.";
  return new ApiError({ error }, 412);
}
