// Why a webhook's deliveries all wait, and the way to end that.

import { refreshWith } from "../lib/address.js";
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactTime } from "../lib/format.js";
import { can } from "../lib/session.js";
import { actionButton } from "../ui/buttons.js";
import { notice } from "../ui/page.js";

export function holdOf({ heldReason, heldUntil }) {
  if (heldReason === "retry_after") return ["The endpoint asked to wait until ", exactTime(heldUntil)];
  if (heldReason !== "probing") return null;
  const next = heldUntil && [". Next: ", exactTime(heldUntil)];
  return ["It is failing, and gets one probe at a time", next];
}

/** `route` is the webhook's path in the API. An error appears in the element `outcome`. */
export function holdNotice(hold, route, outcome) {
  if (!hold.heldReason) return null;
  const [label, result] =
    hold.heldReason === "probing"
      ? ["Probe now", "The next probe has been brought forward."]
      : ["Lift the hold", "The hold was lifted. A delivery that has failed keeps its own time to retry."];
  const lift = async () => {
    await api.post(`${route}/lift-hold`);
    refreshWith(notice("good", result));
  };
  return notice(
    "warn",
    [h("strong", "Deliveries are held. "), holdOf(hold), "."],
    hold.heldUntil && can("settings:write") && actionButton(label, outcome, lift, { look: "small" }),
  );
}
