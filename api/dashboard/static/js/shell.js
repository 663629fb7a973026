// What surrounds every view: navigation, the store picker, the login, and warnings about the installation.

import { currentAddress, go, href } from "./lib/address.js";
import { api, expected } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { can, logOut, session } from "./lib/session.js";
import { poll } from "./lib/timing.js";
import { mayLeave } from "./lib/unsaved.js";
import { storePicker } from "./parts/store_picker.js";
import { button, iconButton } from "./ui/buttons.js";
import { icon } from "./ui/icons.js";
import { errorNotice, notice } from "./ui/page.js";
import { toggleTheme } from "./theme.js";

const SECTIONS = [
  ["/", "Overview", "overview"],
  ["/events", "Events", "events", "events:read"],
  ["/webhooks", "Webhooks", "webhooks", "settings:read"],
  ["/public-events", "Public events", "globe", "events:read"],
  ["/flows", "Flows", "flows", "settings:read"],
  ["/dead-letters", "Dead letters", "inbox", "settings:read"],
  ["/echo", "Echo", "echo", "settings:read"],
  ["/stores", "Stores", "stores", "settings:read", { operator: true }],
  ["/doctor", "Doctor", "doctor", "settings:read", { operator: true }],
  ["/settings", "Settings", "settings"],
  ["/reference", "API reference", "code"],
];

export const logo = () => h("span.logo", h("img", { src: "static/icon.svg", alt: "" }), "Rowcast");

/** Gives the frame as `element`, the views' place as `main`, and `follow()` to call when the address changes. */
export function createShell(signal, onLoggedOut) {
  const [links, warnings] = [h("nav.links", { "aria-label": "Main" }), h(".warnings")];
  const ownStore = session.identity.storeId;
  const deadLetters = h("span.count");
  const main = h("main", { tabindex: -1 });
  const menuButton = iconButton("menu", "Menu", () => setMenu(menuButton.ariaExpanded !== "true"));
  const setMenu = (isOpen) => menuButton.setAttribute("aria-expanded", String(isOpen));
  const leave = () =>
    mayLeave(main) && logOut().then(onLoggedOut, (error) => fill(warnings, errorNotice(expected(error))));
  // An id from one store means nothing in another, so a switch lands on the section's first page.
  const picker = storePicker(session.identity, (store) => go(sectionOf(currentAddress().path), { store }));

  async function updateStatus() {
    // Views show what is wrong with the connection or the store, where it matters.
    const status = await api.get("/status").catch((error) => void expected(error));
    if (!status) return;
    deadLetters.textContent = status.deadLetters > 999 ? "999+" : status.deadLetters || "";
    const notices = [lossNotice(status), warningAbout(status)].filter(Boolean);
    if (notices.map((each) => each.textContent).join("") !== warnings.textContent) fill(warnings, notices);
  }

  function update() {
    return Promise.all([updateStatus(), picker.show(currentAddress().query.store ?? ownStore)]);
  }

  function follow() {
    const { path } = currentAddress();
    const link = ([to, label, iconName]) =>
      h(
        "a",
        { href: href(to), "aria-current": to === sectionOf(path) && "page" },
        icon(iconName),
        label,
        to === "/dead-letters" && deadLetters,
      );
    fill(links, SECTIONS.filter(isAllowed).map(link));
    setMenu(false);
    update();
  }

  poll(signal, 5, update);
  const { name, operator, scopes } = session.identity;
  const element = h(
    ".shell",
    button("Skip to content", () => main.focus(), { look: "skip" }),
    h(
      "aside.sidebar",
      h(".sidebar-top", logo(), menuButton),
      picker.element,
      links,
      h(
        ".account",
        h(
          ".account-name",
          { title: scopes.join(", ") },
          h("strong", name),
          h("span.muted", operator ? "Operator token" : "Store token"),
        ),
        iconButton("theme", "Switch between light and dark", toggleTheme),
        iconButton("leave", "Log out", leave),
      ),
    ),
    h(".content", warnings, main),
  );
  return { element, main, follow };
}

function isAllowed([, , , scope, { operator } = {}]) {
  return (!scope || can(scope)) && (!operator || session.identity.operator);
}

function sectionOf(path) {
  const first = `/${path.split("/")[1]}`;
  return { "/resources": "/events", "/deliveries": "/webhooks", "/functions": "/flows" }[first] ?? first;
}

function lossNotice({ lostEvents }) {
  if (!lostEvents) return null;
  return notice("bad", [
    `Events were lost, as Rowcast could not record them: up to ${lostEvents.toLocaleString("en")}. `,
    h("code", "rowcast doctor"),
    " says how to recover.",
  ]);
}

function warningAbout({ workerRunning, restored }) {
  if (restored) {
    return notice("warn", [
      "This database is a restored copy, so nothing is sent. ",
      h("code", "rowcast doctor"),
      " says how to adopt it.",
    ]);
  }
  if (!workerRunning) {
    return notice("warn", [
      "No worker is running. Writes are kept, but won't appear here or be delivered until you start ",
      h("code", "rowcast worker"),
      ".",
    ]);
  }
  return null;
}
