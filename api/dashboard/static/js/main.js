// Starts the page, and moves between the login and the views.

import { currentAddress, remember } from "./lib/address.js";
import { actAs, api, expected } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { updateRelativeTimes } from "./lib/format.js";
import { changePlace, forgetPlaces, settle } from "./lib/places.js";
import { loadSession, logIn, session } from "./lib/session.js";
import { hasUnsaved, mayLeave } from "./lib/unsaved.js";
import { viewAt } from "./routes.js";
import { createShell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { keepingFocus } from "./ui/live.js";
import { notice } from "./ui/page.js";
import login from "./views/login.js";

// Aborted when the login form, or the dashboard, leaves the screen.
let screen = new AbortController();

function nextScreen() {
  screen.abort();
  screen = new AbortController();
  forgetPlaces();
  addEventListener("hashchange", () => currentAddress().path === "/login" && start(), {
    signal: screen.signal,
  });
  return screen.signal;
}

function showLogin(message) {
  nextScreen();
  drawLogin(message, showDashboard);
}

function drawLogin(message, onLoggedIn) {
  document.title = "Log in · Rowcast";
  fill(document.body, login(message, onLoggedIn));
  document.querySelector("input[type=password]").focus();
}

function showDashboard() {
  const signal = nextScreen();
  const { identity } = session;
  actAs(identity.tokenId);
  const shell = createShell(signal, () => showLogin());
  let visit = new AbortController();
  let shownPath, shownAddress;
  let isLoggedOut = false;
  let isSwitchingTab = false;

  async function draw(event) {
    if (currentAddress().path === "/login") return;
    const isMove = event?.type === "hashchange";
    if (isMove && !mayLeave(shell.main)) {
      history.pushState(null, "", shownAddress);
      return shell.follow();
    }
    if (isMove) changePlace();
    visit.abort();
    const own = (visit = new AbortController());
    shownAddress = location.href;
    shell.main.setAttribute("aria-busy", "true");
    const refusal = await refusalOfStore();
    if (own.signal.aborted) return;
    if (refusal) remember({ store: null });
    shownAddress = location.href;
    const address = currentAddress();
    shell.follow();
    const view = await viewAt(address, own.signal);
    if (own.signal.aborted) return;
    shell.main.removeAttribute("aria-busy");
    keepingFocus(shell.main, () => fill(shell.main, view));
    const remark = refusal
      ? notice("warn", `${refusal.message} This is your own store instead.`)
      : event?.detail;
    if (remark) view.querySelector(".page-header").after(remark);
    document.title = `${view.querySelector("h1")?.textContent ?? "Error"} · Rowcast`;
    const isNewPage = shownPath && shownPath !== address.path;
    if (isNewPage) shell.main.focus({ preventScroll: true });
    if (!settle() && (isNewPage || (isMove && !isSwitchingTab))) scrollTo(0, 0);
    shownPath = address.path;
  }

  /** Sets a page with unsaved input aside, and brings it back after a login to the same store. */
  async function logInAgain({ detail: refusal }) {
    if (isLoggedOut) return;
    isLoggedOut = true;
    await loadSession().catch(expected);
    const reason = session ? refusal.message : "Your login has expired, or its token was revoked.";
    if (!hasUnsaved(shell.main)) return showLogin(reason);
    const title = document.title;
    drawLogin(`${reason} What you entered is kept if you log in to the same store again.`, () => {
      const { tokenId, storeId, operator } = session.identity;
      if (storeId !== identity.storeId || operator !== identity.operator) return showDashboard();
      actAs(tokenId);
      [document.title, isLoggedOut] = [title, false];
      fill(document.body, shell.element);
      // A dialog that was taken off the page is no longer modal.
      for (const dialog of shell.main.querySelectorAll("dialog[open]")) {
        dialog.removeAttribute("open");
        dialog.showModal();
      }
    });
  }

  signal.addEventListener("abort", () => visit.abort());
  addEventListener("click", ({ target }) => (isSwitchingTab = target.matches("main nav a")), { signal });
  addEventListener("hashchange", draw, { signal });
  addEventListener("refresh", draw, { signal });
  addEventListener("loginended", logInAgain, { signal });
  addEventListener("beforeunload", (event) => hasUnsaved(shell.main) && event.preventDefault(), { signal });
  fill(document.body, shell.element);
  draw();
}

/** A bookmark or an earlier login can leave a store in the address that is gone, or out of this login's reach. */
async function refusalOfStore() {
  if (!currentAddress().query.store) return null;
  const answer = await api.get("/me").catch(expected);
  return answer.field === "storeId" ? answer : null;
}

async function start() {
  const { path, query } = currentAddress();
  let message;
  const note = (error) => (message = expected(error).message);
  if (path === "/login") {
    history.replaceState(null, "", "#/");
    if (query.code) await logIn({ code: query.code }).catch(note);
  }
  // If this browser is already logged in, a link that was used before is not an error.
  await loadSession().catch(note);
  if (session) showDashboard();
  else showLogin(message);
}

// The browser would scroll before the view has loaded.
history.scrollRestoration = "manual";
start();
setInterval(updateRelativeTimes, 1000);
applyTheme();
