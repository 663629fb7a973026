// Starts the page, and moves between the login and the views.

import { currentAddress } from "./lib/address.js";
import { expected } from "./lib/api.js";
import { fill } from "./lib/dom.js";
import { updateRelativeTimes } from "./lib/format.js";
import { loadSession, logIn, session } from "./lib/session.js";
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
  document.title = "Log in · Rowcast";
  fill(document.body, login(message, showDashboard));
  document.querySelector("input[type=password]").focus();
}

function showDashboard() {
  const signal = nextScreen();
  const shell = createShell(signal, () => showLogin());
  let visit = new AbortController();
  let shownPath;

  async function draw(event) {
    if (currentAddress().path === "/login") return;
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

  signal.addEventListener("abort", () => visit.abort());
  addEventListener("hashchange", draw, { signal });
  addEventListener("refresh", draw, { signal });
  addEventListener("loginended", () => showLogin("Your login has expired, or its token was revoked."), {
    signal,
  });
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
