// Follows the manual's client, and uses its `rowcast`, `subscription` and `error`.

if (!subscription) throw new Error(error.error);
const params = { path: { id: subscription.id } };

function answer<Data>(result: { data?: Data; error?: unknown }): Data {
  if (result.data === undefined) throw new Error(JSON.stringify(result.error));
  return result.data;
}

answer(await rowcast.PATCH("/api/subscriptions/{id}", { params, body: { filter: { "data.total": 5 } } }));
answer(await rowcast.POST("/api/events", { body: { type: "order.paid", data: { total: 5 } } }));
const batched = { name: "Batched", topics: ["none.*"], target: { url }, batch: { maxEvents: 10 } };
answer(await rowcast.POST("/api/subscriptions", { body: batched }));
answer(
  await rowcast.POST("/api/flows", {
    body: {
      name: "Tag",
      trigger: { type: "event", topics: ["none.*"] },
      actions: [{ type: "tag", add: ["paid"] }],
    },
  }),
);
answer(await rowcast.GET("/api/events", { params: { query: { limit: 10 } } }));
const { maxConcurrency }: { maxConcurrency: number } = answer(
  await rowcast.GET("/api/subscriptions/{id}", { params }),
);
console.log(maxConcurrency === subscription.maxConcurrency);

// These are never called. They show that the types still refuse mistakes.
export const mistakes = [
  // @ts-expect-error: `target` is missing
  () => rowcast.POST("/api/subscriptions", { body: { topics: ["*"] } }),
  // @ts-expect-error: there is no such format
  () => rowcast.PATCH("/api/subscriptions/{id}", { params, body: { format: "xml" } }),
];
