// Who is logged in. The server enforces scopes; the page checks them only to hide what would be refused.

import { request } from "./api.js";

export let session = null;

export async function loadSession() {
  session = await request("GET", "api/login");
}

export async function logIn(credential) {
  await request("POST", "api/login", credential);
  await loadSession();
}

export async function logOut() {
  await request("DELETE", "api/login");
  session = null;
}

export function can(...scopes) {
  return scopes.every((scope) => session.identity.scopes.includes(scope));
}

/** Pointing events at a target reveals them, so it takes the right to read them too. */
export const ROUTING_SCOPES = ["settings:write", "events:read"];
