import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { codeBlock } from "../ui/code.js";
import { card, facts, section } from "../ui/page.js";

const PYTHON = `from rowcast.api import verify, VerificationError

try:
    event = verify(raw_body, headers, SIGNING_SECRET)
except VerificationError:
    ...  # answer 401`;

const NODE = `import { Webhook } from "standardwebhooks";

// Throws unless the signature is valid and recent.
const webhook = new Webhook(STANDARD_SECRET);
const event = webhook.verify(rawBody, headers);`;

export function verifyingCard() {
  return card(
    {
      title: "Verify a delivery",
      lead: "Check the body as it arrived, before parsing it. Any Standard Webhooks library can.",
    },
    h(".columns", section("Python", codeBlock(PYTHON)), section("Node", codeBlock(NODE))),
    section(
      "By hand",
      facts({
        Signature: [
          h("code", "webhook-signature"),
          " holds one or more of ",
          h("code", "v1,<base64 HMAC-SHA256>"),
          " over ",
          h("code", "<webhook-id>.<webhook-timestamp>.<body>"),
          ". Accept the request if any matches.",
        ],
        Key: ["The standard secret after ", h("code", "whsec_"), ", decoded from base64."],
        Age: ["Refuse a ", h("code", "webhook-timestamp"), " that is more than five minutes off."],
        Repeats: [
          h("code", "webhook-id"),
          " is the same on every retry. ",
          h("code", `X-${session.brand}-Event`),
          " names the type.",
        ],
      }),
    ),
  );
}
