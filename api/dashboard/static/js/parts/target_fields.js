// Where a webhook's events go: a URL with its credentials, or a broker.

import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { button } from "../ui/buttons.js";
import { disclosure, field, input, numberIn, select, textarea, textIn } from "../ui/forms.js";
import { bearerField } from "./bearer_input.js";

const ENDPOINTS = { webhook: "A webhook", agent: "An agent" };
export const BROKERS = { kafka: "Kafka", nats: "NATS JetStream", redis: "A Redis stream" };
const KEPT = "One is set. Leave this empty to keep it, unless a host changes.";

/** Gives `element`, `value()`, and `isBroker()`. `onKindChange` is called after the user picks another kind. */
export function targetFields(saved, onKindChange) {
  const offersBrokers = session.identity.operator || saved.kind in BROKERS;
  const kind = select(
    saved.kind ?? "webhook",
    Object.entries({ ...ENDPOINTS, ...(offersBrokers && BROKERS) }),
  );
  const [endpoint, broker] = [endpointFields(saved, kind), brokerFields(saved, kind)];
  const isBroker = () => kind.value in BROKERS;

  function showOwnFields() {
    [endpoint.element.hidden, broker.element.hidden] = [isBroker(), !isBroker()];
    endpoint.bearer.hidden = kind.value !== "agent";
    broker.maxLength.hidden = kind.value !== "redis";
  }

  showOwnFields();
  kind.addEventListener("change", showOwnFields);
  kind.addEventListener("change", onKindChange);
  return {
    element: [field("target.kind", "Send to", kind), endpoint.element, broker.element],
    value: () => ({ kind: kind.value, ...(isBroker() ? broker : endpoint).value() }),
    isBroker,
  };
}

function endpointFields(saved, kind) {
  const url = input(saved.url, {
    class: "mono",
    inputmode: "url",
    placeholder: "https://example.com/hooks/rowcast",
  });
  const bearer = bearerField("target.bearer", saved.bearerSet);
  const [oauth, certificates] = [oauthFields(saved.oauth2), certificateFields(saved)];
  const useEcho = () => {
    url.value = session.echoUrl;
    url.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const echoHint = session.echoUrl && [
    "No endpoint yet?",
    button("Use the echo sink", useEcho, { look: "small quiet" }),
  ];
  const hasCredentials = saved.oauth2 || saved.clientCertificate || saved.caCertificate;
  return {
    element: h(
      ".form",
      field("target.url", "URL", url, echoHint),
      bearer.element,
      disclosure("OAuth and certificates", hasCredentials, oauth.element, certificates.element),
    ),
    bearer: bearer.element,
    value: () => ({
      url: url.value,
      bearer: kind.value === "agent" ? bearer.value() : undefined,
      oauth2: oauth.value(),
      ...certificates.value(),
    }),
  };
}

function oauthFields(saved) {
  const controls = {
    tokenUrl: input(saved?.tokenUrl, { class: "mono", inputmode: "url" }),
    clientId: input(saved?.clientId),
    clientSecret: input("", { type: "password", autocomplete: "new-password" }),
    scope: input(saved?.scope),
    audience: input(saved?.audience),
  };
  const own = (name, label, hint) => field(`target.oauth2.${name}`, label, controls[name], hint);
  function value() {
    const given = Object.entries(controls).filter(([, control]) => textIn(control));
    return given.length ? Object.fromEntries(given.map(([name, control]) => [name, textIn(control)])) : null;
  }
  return {
    element: [
      own("tokenUrl", "OAuth token URL", "For client credentials. Empty all five fields to use none."),
      h(".field-row", own("clientId", "Client ID"), own("clientSecret", "Client secret", saved && KEPT)),
      h(".field-row", own("scope", "Scope"), own("audience", "Audience")),
    ],
    value,
  };
}

function certificateFields({ clientCertificate, caCertificate }) {
  const pem = (text) => textarea(text, { class: "mono", placeholder: "-----BEGIN …" });
  const [certificate, key, authority] = [pem(clientCertificate?.certificate), pem(""), pem(caCertificate)];
  // A certificate is sent as it was read, so that an untouched one counts as unchanged.
  const whole = (control) => (textIn(control) ? control.value : undefined);
  return {
    element: [
      field("target.clientCertificate", "Client certificate", certificate, "PEM text, for mutual TLS."),
      field("target.clientCertificate.key", "Its private key", key, clientCertificate && KEPT),
      field("target.caCertificate", "Certificate authority", authority, "For a server with a private one."),
    ],
    value: () => ({
      clientCertificate:
        whole(certificate) || whole(key) ? { certificate: whole(certificate), key: whole(key) } : null,
      caCertificate: whole(authority) ?? null,
    }),
  };
}

function brokerFields(saved, kind) {
  const connection = input(saved.connection, { class: "mono", placeholder: "main" });
  const topic = input(saved.topic, { class: "mono", placeholder: "shop.{{store}}.{{type}}" });
  const length = input(saved.maxLength, { inputmode: "numeric", placeholder: "No limit" });
  const maxLength = field("target.maxLength", "Entries to keep", length);
  return {
    element: h(
      ".form",
      field("target.connection", "Connection", connection, "main stands for ROWCAST_CONNECTION_MAIN."),
      field("target.topic", "Publish to", topic, "It may hold {{store}}, {{resource}} and {{type}}."),
      maxLength,
    ),
    maxLength,
    value: () => ({
      connection: textIn(connection),
      topic: textIn(topic),
      maxLength: kind.value === "redis" ? numberIn(length) : null,
    }),
  };
}
