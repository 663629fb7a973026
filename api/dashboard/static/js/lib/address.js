// A view's address lies in the fragment, so the server needs one page and no knowledge of its path prefix.

export function currentAddress() {
  const [, path, search] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = [...new URLSearchParams(search)].filter(([, value]) => value);
  return { path: path || "/", query: Object.fromEntries(given) };
}

/** A link to a view, in the store that is being looked at. */
export function href(path, query = {}) {
  return `#${path}${searchOf({ store: currentAddress().query.store, ...query })}`;
}

export function go(path, query) {
  const target = href(path, query);
  if (location.hash === target) refresh();
  else location.hash = target;
}

/** Records a view's state in its address, without drawing it again. */
export function remember(query) {
  const address = currentAddress();
  history.replaceState(history.state, "", href(address.path, { ...address.query, ...query }));
}

/** Draws the current view again. */
export function refresh() {
  dispatchEvent(new Event("refresh"));
}

/** Draws the current view again, with the element `notice` under its heading. */
export function refreshWith(notice) {
  dispatchEvent(new CustomEvent("refresh", { detail: notice }));
}

export function searchOf(query) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** A template tag that keeps each value inside one segment of a path. */
export function path(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}
