// The store that is being looked at and, for an operator, a way to find another among thousands.

import { api, expected } from "../lib/api.js";
import { fill, h, uniqueId } from "../lib/dom.js";
import { afterTyping, RETRY_SECONDS } from "../lib/timing.js";
import { input } from "../ui/forms.js";
import { badge } from "../ui/page.js";

const MOST_SHOWN = 20;

const findStores = async (search, limit) =>
  (await api.get("/stores", { storeId: null, search, limit })).stores;

/** Gives `element`, and `show(storeId)`, which also reads the store's name again. */
export function storePicker({ operator }, onChosen) {
  const mode = h("span");
  const control = operator ? combobox(onChosen) : nameOnly();
  let wanted;

  async function show(storeId) {
    if (storeId !== wanted) draw({ name: storeId });
    wanted = storeId;
    const found = await findStores(storeId, 1).catch((error) => void expected(error));
    // The operators' own store is not listed, but a delivery can link to its events.
    if (found?.[0]?.id === storeId && wanted === storeId) draw(found[0]);
  }

  function draw(store) {
    fill(mode, store.mode === "test" && badge("warn", "Test mode"));
    control.setName(store.name);
  }

  return { element: h(".store", h(".store-label", "Store", mode), control.element), show };
}

function nameOnly() {
  const element = h(".store-name");
  return { element, setName: (name) => (element.textContent = name) };
}

function combobox(onChosen) {
  const options = h("div", { role: "listbox", id: uniqueId(), "aria-label": "Stores" });
  const remark = h("p.muted", { role: "status" });
  // Pressing an option must leave the focus in the box, or the list would close before the click.
  const popup = h(
    ".store-choices",
    { hidden: true, onmousedown: (e) => e.preventDefault() },
    options,
    remark,
  );
  const box = input("", {
    role: "combobox",
    "aria-label": "Store",
    "aria-controls": options.id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    placeholder: "Find a store",
    maxlength: 200,
    onfocus: open,
    onclick: open,
    onblur: close,
    onbeforeinput: open,
    oninput: afterTyping(search),
    onkeydown,
  });
  let name, active, listedFor, retry;
  let stores = [];

  function setOpen(isOpen) {
    popup.hidden = !isOpen;
    box.setAttribute("aria-expanded", String(isOpen));
    box.value = isOpen ? "" : name;
    listedFor = undefined;
    list([], "");
  }

  function open() {
    if (!popup.hidden) return;
    setOpen(true);
    search();
  }

  function close() {
    setOpen(false);
  }

  async function search() {
    clearTimeout(retry);
    if (popup.hidden) return;
    const text = box.value;
    const found = await findStores(text.trim(), MOST_SHOWN + 1).catch(expected);
    if (popup.hidden || text !== box.value) return;
    if (found.mayPass) retry = setTimeout(search, RETRY_SECONDS * 1000);
    if (found.message) return list([], found.message);
    listedFor = text;
    const more = found.length > MOST_SHOWN ? "Type to find the others." : "";
    list(found.slice(0, MOST_SHOWN), found.length ? more : "No store matches.");
  }

  function list(found, text) {
    stores = found;
    const option = (store) =>
      h(
        "div",
        { role: "option", id: uniqueId(), onclick: () => choose(store) },
        store.name,
        store.id !== store.name && h("span.subline", store.id),
        store.deleting && h("span.subline", "Being deleted"),
      );
    fill(options, stores.map(option));
    remark.textContent = text;
    activate(0);
  }

  function activate(place) {
    active = place;
    for (const [index, each] of [...options.children].entries())
      each.setAttribute("aria-selected", String(index === place));
    box.setAttribute("aria-activedescendant", options.children[place]?.id ?? "");
    options.children[place]?.scrollIntoView({ block: "nearest" });
  }

  function choose(store) {
    // The user may yet refuse to leave a form, so the name changes only when the page does.
    close();
    onChosen(store.id);
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") close();
    if (step) {
      event.preventDefault();
      if (popup.hidden) open();
      else if (stores.length) activate((active + step + stores.length) % stores.length);
    }
    if (event.key === "Enter" && !popup.hidden) {
      // Enter counts as input, which would open the list again.
      event.preventDefault();
      // Someone who types fast presses Enter while the list still shows the last search.
      if (listedFor !== box.value) await search();
      if (listedFor === box.value && stores[active]) choose(stores[active]);
    }
  }

  function setName(latest) {
    name = latest;
    if (popup.hidden) box.value = name;
  }

  return { element: h(".store-picker", box, popup), setName };
}
