// Starts the page, and moves between the login and the views.

import { currentAddress } from "./lib/address.js";
import { actAs, expected } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { updateRelativeTimes } from "./lib/format.js";
import { loadSession, logIn, session } from "./lib/session.js";
import { hasUnsaved, mayLeave } from "./lib/unsaved.js";
import { viewAt } from "./routes.js";
import { createShell } from "./shell.js";
import { applyTheme } from "./theme.js";
import { keepingFocus } from "./ui/live.js";
import login from "./views/login.js";

// Aborted when the login form, or the dashboard, leaves the screen.
let screen = new AbortController();

function nextScreen() {
  screen.abort();
  screen = new AbortController();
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

  async function draw(event) {
    if (currentAddress().path === "/login") return;
    if (event?.type === "hashchange" && !mayLeave(shell.main)) {
      history.pushState(null, "", shownAddress);
      return shell.follow();
    }
    shownAddress = location.href;
    visit.abort();
    const own = (visit = new AbortController());
    const address = currentAddress();
    shell.follow();
    shell.main.setAttribute("aria-busy", "true");
    const view = await viewAt(address, own.signal);
    if (own.signal.aborted) return;
    shell.main.removeAttribute("aria-busy");
    keepingFocus(shell.main, () => fill(shell.main, view));
    if (event?.detail) view.querySelector(".page-header").after(event.detail);
    document.title = `${view.querySelector("h1")?.textContent ?? "Error"} · Rowcast`;
    if (shownPath && shownPath !== address.path) {
      shell.main.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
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
  addEventListener("hashchange", draw, { signal });
  addEventListener("refresh", draw, { signal });
  addEventListener("loginended", logInAgain, { signal });
  addEventListener("beforeunload", (event) => hasUnsaved(shell.main) && event.preventDefault(), { signal });
  fill(document.body, shell.element);
  draw();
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

start();
setInterval(updateRelativeTimes, 1000);
applyTheme();
