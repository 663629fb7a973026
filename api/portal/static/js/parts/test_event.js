// Sending an event type's example to an endpoint.

import { href, path } from "../../shared/lib/address.js";
import { fill, h } from "../../shared/lib/dom.js";
import { duration } from "../../shared/lib/format.js";
import { button } from "../../shared/ui/buttons.js";
import { ask } from "../../shared/ui/dialog.js";
import { field, select } from "../../shared/ui/forms.js";
import { notice } from "../../shared/ui/page.js";
import { api } from "../client.js";
import { outcomeOf } from "../wording.js";

/** Offers a choice among `endpoints` and `types`, and shows the result in the element `outcome`. */
export function testButton({ endpoints, types, outcome, choosesEndpoint, look }) {
  function open() {
    const endpoint = select(
      endpoints[0].id,
      endpoints.map(({ id, name }) => [id, name]),
    );
    const type = select(
      likeliest(types, endpoints[0].topics),
      types.map((each) => [each.type, each.type]),
    );
    const onsubmit = async () => {
      const { delivery } = await api.post(path`/subscriptions/${endpoint.value}/test`, { type: type.value });
      fill(outcome, resultOf(delivery));
    };
    ask(
      {
        title: types.length > 1 ? "Send a test event" : `Send a test of ${type.value}`,
        text: ["It holds made-up values and ", h("code", '"test": true'), ", and is signed like a real one."],
        submit: "Send",
        onsubmit,
      },
      types.length > 1 && field("type", "Event type", type),
      choosesEndpoint && field("endpoint", "Send to", endpoint),
    );
  }
  return types.length > 0 && endpoints.length > 0 && button("Send test", open, { icon: "webhooks", look });
}

function likeliest(types, topics) {
  const isTaken = ({ type }) => topics.includes(type) || topics.includes(`${type.split(".")[0]}.*`);
  return (types.find(isTaken) ?? types[0]).type;
}

function resultOf(delivery) {
  const { result, advice } = outcomeOf(delivery);
  const details = h("a", { href: href(path`/deliveries/${delivery.id}`) }, "See the request");
  if (delivery.status === "delivered") {
    const took = `${result}, in ${duration(delivery.durationMs ?? 0)}.`;
    return notice("good", [h("strong", "The test was delivered. "), took], details);
  }
  if (!delivery.error) return notice("neutral", "The test will be sent shortly.", details);
  return notice("bad", [h("strong", `The test failed: ${result}. `), advice], details);
}
