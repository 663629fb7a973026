import { path, refresh } from "../lib/address.js";
import { api, expected } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { relativeTime } from "../lib/format.js";
import { creator } from "../lib/saving.js";
import { can, session } from "../lib/session.js";
import { button } from "../ui/buttons.js";
import { codeBlock } from "../ui/code.js";
import { ask } from "../ui/dialog.js";
import { checkbox, field, input } from "../ui/forms.js";
import { badge, card, chips, lacking, notice, table } from "../ui/page.js";

const SCOPES = {
  "events:read": "Read events, and the row data in them.",
  "events:write": "Record and publish events.",
  "settings:read": "See webhooks, flows and deliveries.",
  "settings:write": "Change them, see signing secrets, and make tokens.",
};

// New tokens stay shown until they are dismissed, also when the panel is drawn again, but only to this login.
const issuedTo = new WeakMap();

function issuedNotice({ name, token }) {
  const text = [h("strong", "Copy this token now. "), `${name} is not shown again.`, codeBlock(token)];
  const element = notice(
    "good",
    text,
    button("Dismiss", () => element.remove(), { look: "small" }),
  );
  return element;
}

export async function tokensPanel() {
  if (!issuedTo.has(session)) issuedTo.set(session, h(".outcome"));
  const [issued, list] = [issuedTo.get(session), h("div")];

  async function drawList() {
    const { tokens } = await api.get("/tokens");
    fill(list, table(["Name", "Scopes", "Created", "Last used", ""], tokens.toReversed().map(row)));
  }

  function create() {
    const name = input("", { placeholder: "What will use it", maxlength: 80 });
    const scopes = session.identity.scopes.map((scope) => [
      scope,
      checkbox(scope, scope.endsWith(":read"), SCOPES[scope]),
    ]);
    const operator = checkbox("Operator", false, "Reaches every store.");
    const save = creator("/tokens");
    const onsubmit = async () => {
      const chosen = scopes.filter(([, box]) => box.control.checked).map(([scope]) => scope);
      const made = await save({
        name: name.value.trim() || undefined,
        scopes: chosen,
        operator: operator.control.checked,
      });
      issued.append(issuedNotice(made));
      // The token exists, so the dialog must close even if the list can't be loaded.
      await drawList().catch(expected);
    };
    ask(
      { title: "New token", submit: "Create token", onsubmit },
      field("name", "Name", name),
      h(
        "fieldset",
        h("legend", "Scopes"),
        scopes.map(([, box]) => box.element),
      ),
      session.identity.operator && operator.element,
    );
  }

  await drawList();
  const actions = can("settings:write")
    ? button("New token", create, { icon: "plus", look: "primary" })
    : lacking(["settings:write"], "Making one");
  return [
    issued,
    card({ title: "Tokens", lead: "For the API, MCP and this dashboard.", actions, flush: true }, list),
  ];
}

function row(token) {
  const isOwn = token.id === session.identity.tokenId;
  const mayRevoke = can("settings:write", ...token.scopes.filter((scope) => scope !== "portal"));
  const revoke = () =>
    ask({
      title: `Revoke ${token.name}?`,
      text: isOwn
        ? "You are logged in with this token, so this also logs you out."
        : "Whatever uses it stops working at once.",
      submit: "Revoke token",
      danger: true,
      onsubmit: () => api.delete(path`/tokens/${token.id}`).then(refresh),
    });
  return [
    h(
      ".title-line",
      h("strong", token.name),
      token.operator && badge("accent", "Operator"),
      isOwn && badge("neutral", "This login"),
    ),
    chips(token.scopes),
    relativeTime(token.createdAt),
    token.lastUsedAt ? relativeTime(token.lastUsedAt) : h("span.muted", "Never"),
    token.revokedAt
      ? badge("bad", "Revoked")
      : mayRevoke && button("Revoke", revoke, { look: "small danger" }),
  ];
}
