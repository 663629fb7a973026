import { href, remember } from "../lib/address.js";
import { api } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, plural } from "../lib/format.js";
import { afterTyping } from "../lib/timing.js";
import { input } from "../ui/forms.js";
import { live } from "../ui/live.js";
import { badge, card, emptyState, linkGroup, page, table } from "../ui/page.js";

const MOST_SHOWN = 100;
const STATES = { failing: ["bad", "Failing"], behind: ["warn", "Behind"], ok: ["good", "Healthy"] };

export default async function stores({ signal, query }) {
  const state = Object.keys(STATES).find((each) => each === query.state);
  const results = h("div");
  const box = input(query.search, {
    type: "search",
    "aria-label": "Search the stores",
    placeholder: "Search by name or ID",
    maxlength: 200,
    oninput: afterTyping(() => signal.aborted || show()),
  });
  let showing = new AbortController();

  async function show() {
    showing.abort();
    const own = (showing = new AbortController());
    const search = box.value.trim();
    remember({ search });
    const list = await live(
      AbortSignal.any([signal, own.signal]),
      10,
      () => api.get("/store-health", { storeId: null, search, state, limit: MOST_SHOWN }),
      (health) => healthCard(health, { search, state }),
    );
    if (!own.signal.aborted) fill(results, list);
  }

  await show();
  return page(
    { title: "Stores", lead: "Which tenants are failing or behind, the worst first." },
    box,
    results,
  );
}

function healthCard({ stores, counts }, { search, state }) {
  const total = counts.failing + counts.behind + counts.ok;
  const choice = (label, each, size) => [
    `${label} ${count(size)}`,
    href("/stores", { search, state: each }),
    each === state,
  ];
  const choices = [
    choice("All", undefined, total),
    ...Object.entries(STATES).map(([each, [, label]]) => choice(label, each, counts[each])),
  ];
  const unlisted = (state ? counts[state] : total) - stores.length;
  return card(
    { flush: true },
    h("header.card-header", linkGroup("segments", "State", choices)),
    stores.length
      ? table(["Store", "State", "Trouble", "Behind by", "Dead letters"], stores.map(row))
      : emptyState("check", total ? `No store is ${STATES[state][1].toLowerCase()}` : "No store matches", ""),
    unlisted > 0 && h(".feed-footer", h("p.muted", `And ${count(unlisted)} more. Search to find one.`)),
  );
}

function row(store) {
  const link = (to, text) => h("a", { href: href(to, { store: store.id }) }, text);
  const troubles = [
    store.failingSubscribers > 0 && `${plural(store.failingSubscribers, "subscriber")} failing`,
    store.disabledSubscribers > 0 && `${plural(store.disabledSubscribers, "subscriber")} disabled`,
    store.lookupFailing && "A lookup is failing",
  ];
  return [
    [
      h("strong", link("/", store.name)),
      store.mode === "test" && [" ", badge("warn", "Test mode")],
      store.id !== store.name && h("span.subline", store.id),
    ],
    badge(...STATES[store.state]),
    troubles.filter(Boolean).map((text) => h("div", text)),
    store.behindSeconds > 0 && duration(store.behindSeconds * 1000),
    store.deadLetters > 0 &&
      link("/dead-letters", store.deadLetters > 999 ? "999+" : count(store.deadLetters)),
  ];
}
