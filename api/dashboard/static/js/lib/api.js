// Calls the REST API with the login's cookie, in the store that the address names.

import { currentAddress, searchOf } from "./address.js";
import { parse, stringify } from "./json.js";

const etags = new WeakMap();

/** The ETag that came with an answer. */
export const etagOf = (answer) => etags.get(answer);

export class ApiError extends Error {
  constructor({ error, field, position }, status) {
    super(error);
    Object.assign(this, { field, position, status });
  }

  /** Whether the same request may work later: the network, a proxy or the database was away. */
  get mayPass() {
    return this.status === undefined || this.status > 500;
  }
}

/** `fields` go in the query of a GET or DELETE, and otherwise in the body. */
export async function request(method, url, fields = {}, headers = {}) {
  const inQuery = method === "GET" || method === "DELETE";
  let response, text;
  try {
    response = await fetch(inQuery ? url + searchOf(fields) : url, {
      method,
      // The server refuses the cookie without this header, which a page of another origin can't add.
      headers: { "X-Requested-With": "rowcast", "Content-Type": "application/json", ...headers },
      body: inQuery ? undefined : stringify(fields),
    });
    text = await response.text();
  } catch {
    throw new ApiError({ error: "Rowcast can't be reached. Check that the server is running." });
  }
  if (response.status === 204) return null;
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new ApiError(
      { error: `Something in front of Rowcast answered ${response.status}.` },
      response.status,
    );
  }
  if (!response.ok) throw new ApiError(parse(text), response.status);
  const answer = parse(text);
  if (response.headers.has("ETag")) etags.set(answer, response.headers.get("ETag"));
  return answer;
}

let loginHeader = {};

/** From now on, calls are refused if the cookie is no longer this token's. */
export function actAs(tokenId) {
  loginHeader = { "X-Rowcast-Login": tokenId };
}

const inStore = (method) => async (route, fields, headers) => {
  try {
    const sent = { storeId: currentAddress().query.store, ...fields };
    return await request(method, `api${route}`, sent, { ...loginHeader, ...headers });
  } catch (error) {
    if (error.status === 401) dispatchEvent(new CustomEvent("loginended", { detail: error }));
    throw error;
  }
};

export const api = {
  get: inStore("GET"),
  post: inStore("POST"),
  put: inStore("PUT"),
  patch: inStore("PATCH"),
  delete: inStore("DELETE"),
};

/** For a `catch`: keeps an error that is meant for the user, and lets a bug go on to the console. */
export function expected(error) {
  if (error instanceof ApiError) return error;
  throw error;
}
