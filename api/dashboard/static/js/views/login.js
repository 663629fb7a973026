import { ApiError, expected } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { logIn, session } from "../lib/session.js";
import { logo } from "../shell.js";
import { button } from "../ui/buttons.js";
import { field, form, input } from "../ui/forms.js";
import { card, notice } from "../ui/page.js";

export default function login(message, onLoggedIn) {
  const token = input("", {
    type: "password",
    class: "mono",
    placeholder: "rc_…",
    autocomplete: "current-password",
  });
  // Password managers file the token under this name.
  const account = input("Rowcast token", { hidden: true, autocomplete: "username" });
  const refusal = (error) => new ApiError({ error, field: "token" });

  async function onsubmit() {
    if (!token.value.trim()) throw refusal("Paste a token.");
    await logIn({ token: token.value }).catch((error) => Promise.reject(refusal(expected(error).message)));
    if (!session) throw refusal("The browser did not keep the login. Allow cookies for this site.");
    onLoggedIn();
  }

  return h(
    "main.login",
    logo(),
    card(
      {},
      h("div", h("h1", "Log in"), h("p.muted", "You can see and do what your token can.")),
      message && notice("warn", message),
      form({ submit: "Log in", onsubmit }, account, field("token", "Token", token)),
      // Another tab's login is there to be used.
      session && button(`Continue as ${session.identity.name}`, onLoggedIn),
    ),
    h("p.muted", "No token yet? Run ", h("code.chip", "rowcast token create")),
  );
}
