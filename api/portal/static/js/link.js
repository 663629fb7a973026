// The link that opened the page: `#token=…`, and optionally `&theme=light` or `dark`.
//
// It moves from the address to the tab's history, which survives a reload. That needs neither cookies nor
// storage, which a browser may deny to a frame, and two frames in one tab can hold different links.

export const { brand, logo } = document.documentElement.dataset;

/** `readOnly` is filled in from the API. */
export let link = null;

/** Call whenever the address changes. */
export function followLink() {
  const given = new URLSearchParams(location.hash.slice(1));
  const isNew = given.has("token");
  const latest = isNew ? { token: given.get("token"), theme: given.get("theme") } : (history.state ?? link);
  history.replaceState(latest, "", isNew ? "#/" : undefined);
  document.documentElement.dataset.theme = latest?.theme ?? "system";
  if (latest?.token !== link?.token) link = latest;
}

export const mayEdit = () => !link.readOnly;
