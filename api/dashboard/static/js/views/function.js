import { ApiError } from "../lib/api.js";
import { deliveriesCard } from "../parts/deliveries.js";
import { missingFieldNotices } from "../parts/missing_fields.js";
import { loadOwners } from "../parts/owners.js";
import { stateBadge } from "../parts/subscribers.js";
import { chips, page } from "../ui/page.js";

export default async function pythonFunction({ signal }, id) {
  const found = (await loadOwners()).get(id);
  if (found?.kind !== "function") throw new ApiError({ error: "There is no such function." }, 404);
  return page(
    {
      title: found.name,
      parent: ["Flows", "/flows"],
      status: stateBadge(found),
      lead: ["A Python function, called for ", chips(found.topics)],
    },
    await missingFieldNotices(id),
    await deliveriesCard(
      signal,
      "Runs",
      { flowId: id },
      "A run starts with the next event that fits its topics.",
    ),
  );
}
