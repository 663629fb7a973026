// The API speaks to the team that runs it, of stores, subscriptions and settings. The portal's visitors know
// none of those, so no message is passed on: each is replaced by one from here, and an unknown one by a general one.

import { brand } from "./link.js";

export const EDITED_ELSEWHERE =
  "Not saved, because somebody else has just changed this endpoint. " +
  "Save again to replace their change with yours, or cancel to keep theirs.";

// By the field that was refused, and then by a part of the API's message. The first that fits is used.
const REFUSALS = [
  [/url$/, /credentials/, "Take the user name and password out of the URL. You can send them in a header."],
  [/url$/, /longer than/, "This URL is too long."],
  [/url$/, /IP address/, "Use a domain name, such as example.com, not an IP address."],
  [/url$/, /must use HTTPS/, "The URL must start with https://."],
  [
    /url$/,
    /must be public|full domain|'s own/,
    "Use an address of yours that can be reached from the internet.",
  ],
  [/url$/, /./, "Enter a full URL, such as https://example.com/webhooks."],
  [/^name$/, /./, "Give a name of up to 80 characters."],
  [/^topics/, /<= 20|at most/, "That is more than 20 choices. Choose whole groups, or all events."],
  [/^topics/, /./, "Choose between 1 and 20 event types or groups."],
  [/^headers/, /can't be overridden/, `One of these headers is set by ${brand}, and can't be changed.`],
  [/^headers/, /not a header name/, "A header's name can have only letters, digits and dashes."],
  [/^headers/, /at most \d+ headers/, "An endpoint can have up to 20 headers."],
  [/^headers/, /./, "Give each header once, with a value of plain ASCII text, without {{…}}."],
  [
    /^onlyMissing$/,
    /./,
    "Deliveries that old are no longer on record. Choose a later time, or send all events.",
  ],
  [/^(since|before)$/, /./, "Choose a more recent time."],
  [/^type$/, /./, "This event type is no longer offered. Reload the page to see the current ones."],
];

// By the request, and then by a part of the API's message.
const CONFLICTS = [
  [/^POST \/subscriptions$/, /./, "You have as many endpoints as you can. Delete one to add another."],
  [/\/replay$/, /replay/i, "Another replay is still running. Wait for it to finish, and try again."],
  [/\/retry$/, /deleted/, "This delivery's endpoint has been deleted."],
  [/\/retry$/, /replaced/, "A replay has already sent this event again."],
  [/\/retry$/, /succeeded/, "This delivery has already succeeded."],
];

const BY_STATUS = {
  400: "That wasn't accepted. Check what you entered, and try again.",
  401: `This link has expired. Open this page again from your ${brand} account.`,
  403: `This link doesn't allow that. Ask whoever manages your ${brand} account.`,
  404: "This no longer exists. It may have been deleted.",
  409: `That can't be done at the moment. Try again later, and contact ${brand} if it goes on.`,
  410: "This is too old, and is no longer on record.",
  412: EDITED_ELSEWHERE,
  413: "That is too large to save.",
  429: "There were too many requests at once. Wait a moment, and try again.",
};

/** `call` is the request's method and route. */
export function explain({ status, field, message }, call) {
  if (!status) return `${brand} can't be reached. Check your connection, and try again.`;
  const find = (wordings, subject) =>
    wordings.find(([about, saying]) => about.test(subject) && saying.test(message))?.[2];
  return (
    find(REFUSALS, field ?? "") ??
    (status === 409 ? find(CONFLICTS, call) : null) ??
    BY_STATUS[status] ??
    "Something went wrong on our side. Try again in a moment."
  );
}

// By an attempt's `error` and `errorDetail`: what happened, and what to do about it.
const FAILURES = [
  [
    /^http_(401|403)/,
    null,
    "Your server refused the request. Check its signing secret, and any header that it needs.",
  ],
  [/^http_(404|405)/, null, "Check the URL's path, and that it takes POST requests."],
  [/^http_410/, null, "This status tells us to stop sending to the endpoint."],
  [/^http_/, null, "Only a status from 200 to 299 counts as delivered. Your server's log may say more."],
  [/^redirect/, "Redirected", "Redirects aren't followed. Change the endpoint's URL to the final address."],
  [/^timeout/, "Timed out", "Answer first, and do slow work afterwards."],
  [/^network.*resolve/, "Host not found", "Check the URL's spelling, and the domain's DNS records."],
  [/^network.*refused/, "Connection refused", "Check the port, and that your server is running."],
  [/^network.*certificate has expired/, "Certificate expired", "Renew your server's certificate."],
  [
    /^network.*certificate/,
    "Certificate not accepted",
    "It must be for this host, from a public authority, with its whole chain.",
  ],
  [/^network.*TLS/, "TLS failed", "Check that this port speaks TLS 1.2 or newer."],
  [
    /^network.*dropped/,
    "Connection dropped",
    "Check your server's log, and any load balancer in front of it.",
  ],
  [/^network/, "Could not connect", "Check that your server can be reached from the internet."],
  [/^invalid_url/, "Address not allowed", "The URL must lead to a public address, over HTTPS."],
  [/^oauth/, "Could not sign in", "Check the OAuth URL and credentials that this endpoint was given."],
  [/^template/, "Not sent", "This endpoint's custom request needs a value that the event doesn't have."],
  [/^missing/, "Not sent", "The event or the endpoint no longer exists."],
  [/^/, "Not sent", `Something went wrong on our side. Contact ${brand} if it goes on.`],
];

/** An attempt's `result` in a few words, and for a failure `advice`. Both are missing before the first attempt. */
export function outcomeOf({ responseStatus, error, errorDetail }) {
  const status = responseStatus && `HTTP ${responseStatus}`;
  if (!error) return { result: status };
  const [, result, advice] = FAILURES.find(([pattern]) => pattern.test(`${error} ${errorDetail}`));
  return { result: [status, result].filter(Boolean).join(" · "), advice };
}
