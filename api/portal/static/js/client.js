// Calls the REST API with the link's token. Every error that leaves this file is in the portal's words.

import { ApiError, expected, request } from "../shared/lib/api.js";
import { link } from "./link.js";
import { explain } from "./wording.js";

const calling = (method) => async (route, fields, headers) => {
  const { token } = link;
  try {
    // A mangled link may hold characters that a header can't.
    const authorization = { Authorization: `Bearer ${encodeURIComponent(token)}` };
    return await request(method, `api${route}`, fields, { ...headers, ...authorization });
  } catch (error) {
    const { status, field } = expected(error);
    if (status === 401 && token === link.token) dispatchEvent(new Event("linkended"));
    throw new ApiError({ error: explain(error, `${method} ${route}`), field }, status);
  }
};

export const api = {
  get: calling("GET"),
  post: calling("POST"),
  patch: calling("PATCH"),
  delete: calling("DELETE"),
};

export const loadEndpoints = async () => (await api.get("/subscriptions")).subscriptions;
export const loadEventTypes = async () => (await api.get("/catalog")).types;
