import { href } from "../../shared/lib/address.js";
import { h } from "../../shared/lib/dom.js";
import { codeBlock } from "../../shared/ui/code.js";
import { card, facts, linkGroup, page } from "../../shared/ui/page.js";
import { brand } from "../link.js";

// Each needs only its language's own library, and is run by a test.
const SAMPLES = {
  Node: `import { createHmac, timingSafeEqual } from "node:crypto";

// body is a Buffer. In Express, use express.raw({ type: "*/*" }).
export function verify(body, headers, secret) {
  const id = headers["webhook-id"];
  const timestamp = headers["webhook-timestamp"];
  if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= 300)) return false;

  const key = Buffer.from(secret.replace("whsec_", ""), "base64");
  const hmac = createHmac("sha256", key).update(\`\${id}.\${timestamp}.\`).update(body);
  const expected = Buffer.from(\`v1,\${hmac.digest("base64")}\`);
  return (headers["webhook-signature"] ?? "")
    .split(" ")
    .map((each) => Buffer.from(each))
    .some((each) => each.length === expected.length && timingSafeEqual(each, expected));
}`,
  Python: `import base64, hmac, time

# body is bytes: request.body in Django, request.get_data() in Flask.
def verify(body, headers, secret):
    id = headers.get("webhook-id", "")
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - float(timestamp)) > 300:
        return False

    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    expected = b"v1," + base64.b64encode(digest)
    signatures = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(each, expected) for each in signatures)`,
  Ruby: `require "openssl"

# body is a string: request.raw_post in Rails.
def verify(body, headers, secret)
  id = headers["webhook-id"]
  timestamp = headers["webhook-timestamp"]
  return false if (Time.now.to_i - timestamp.to_i).abs > 300

  key = secret.delete_prefix("whsec_").unpack1("m")
  digest = OpenSSL::HMAC.digest("SHA256", key, "#{id}.#{timestamp}.".b + body.b)
  expected = "v1," + [digest].pack("m0")
  headers["webhook-signature"].to_s.split.any? { |each| OpenSSL.secure_compare(each, expected) }
end`,
};

const code = (text) => h("code", text);

export default function verifying({ query }) {
  const language = Object.hasOwn(SAMPLES, query.language) ? query.language : "Node";
  const choices = Object.keys(SAMPLES).map((each) => [
    each,
    href("/verifying", { language: each }),
    each === language,
  ]);
  const steps = [
    "Copy the signing secret from your endpoint's page, and keep it as you would a password.",
    "Check each request's signature against its body exactly as it arrived, before you parse it.",
    "If it matches, answer with a status from 200 to 299, and do slow work afterwards. If not, answer 401.",
  ];
  return page(
    {
      title: "Verifying requests",
      lead: `Anyone can post to your URL. The signature proves that ${brand} did.`,
    },
    card(
      {},
      h(
        "ol.steps",
        steps.map((text) => h("li", text)),
      ),
    ),
    card(
      {
        title: "Check the signature",
        lead: "Copy this, or give your secret to any Standard Webhooks library.",
        actions: linkGroup("segments", "Language", choices),
      },
      h(".sample", codeBlock(SAMPLES[language])),
    ),
    card(
      { title: "Good to know" },
      facts({
        Signature: [
          code("webhook-signature"),
          " holds ",
          code("v1,"),
          " and the base64 HMAC-SHA256 of ",
          code("<webhook-id>.<webhook-timestamp>.<body>"),
          ". After a rotation it holds several, and one match is enough.",
        ],
        Key: ["The part of the secret after ", code("whsec_"), ", decoded from base64."],
        Age: ["Refuse a ", code("webhook-timestamp"), " that is more than five minutes from your clock."],
        Retries:
          "A request that fails is tried again, with longer and longer waits. Events may arrive out of order.",
        Repeats: [
          "An event can arrive more than once. Remember the ",
          code("id"),
          " in its body, and skip those you have seen.",
        ],
      }),
    ),
  );
}
