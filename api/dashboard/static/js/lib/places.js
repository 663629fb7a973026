// Remembers how each entry of the browser's history was left, so that Back returns to the same place.

const MOST_KEPT = 30;
// By the id in the entry's `history.state`. They hold rows' data, so they stay in memory alone.
const places = new Map();
let shown, returningTo;
let readers = new Map();

/** Call when the address has changed, while the last view is still on the screen. */
export function changePlace() {
  if (shown) {
    const states = new Map([...readers].map(([key, read]) => [key, read()]));
    places.delete(shown);
    places.set(shown, { top: scrollY, states });
    if (places.size > MOST_KEPT) places.delete(places.keys().next().value);
  }
  [shown, readers] = [undefined, new Map()];
  returningTo = places.get(history.state?.place);
}

/** Call when a view is on the screen. Gives true if it has been scrolled to where it was left. */
export function settle() {
  shown = history.state?.place ?? `${performance.timeOrigin}:${performance.now()}`;
  history.replaceState({ place: shown }, "");
  const place = returningTo;
  returningTo = undefined;
  if (place) scrollTo(0, place.top);
  return Boolean(place);
}

/** Has `read()` saved when the view is left, unless `signal` has aborted by then. */
export function keep(key, signal, read) {
  if (signal.aborted) return;
  const own = readers.set(key, read);
  signal.addEventListener("abort", () => own.get(key) === read && own.delete(key));
}

/** What was kept under `key`, if the view that is being drawn is one that the user has come back to. */
export const recall = (key) => returningTo?.states.get(key);

export function forgetPlaces() {
  places.clear();
  shown = returningTo = undefined;
}
