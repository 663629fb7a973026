// graphile-worker with its local queue and batched completion: signs each job's payload and posts it.
import { createHmac } from "node:crypto";
import { Logger, run, runMigrations } from "graphile-worker";
import { Pool } from "undici";

const { DATABASE_URL: connectionString, TARGET_URL, CONCURRENCY, LOCAL_QUEUE } = process.env;
const logger = new Logger(() => () => {});

if (process.argv[2] === "migrate") {
  await runMigrations({ connectionString, logger });
} else {
  const target = new URL(TARGET_URL);
  const pool = new Pool(target.origin, { connections: Number(CONCURRENCY) });
  const key = Buffer.from("0123456789abcdef".repeat(4));

  const deliver = async (payload) => {
    const body = JSON.stringify(payload);
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac("sha256", key).update(`${payload.id}.${timestamp}.${body}`).digest("base64");
    const headers = {
      "content-type": "application/json",
      "webhook-id": payload.id,
      "webhook-timestamp": String(timestamp),
      "webhook-signature": `v1,${signature}`,
    };
    const answer = await pool.request({ path: target.pathname, method: "POST", headers, body });
    await answer.body.dump();
    if (answer.statusCode >= 300) throw new Error(`http_${answer.statusCode}`);
  };

  const worker = {
    concurrentJobs: Number(CONCURRENCY),
    localQueue: { size: Number(LOCAL_QUEUE) },
    completeJobBatchDelay: 50,
    failJobBatchDelay: 50,
  };
  const runner = await run({ connectionString, logger, taskList: { deliver }, preset: { worker } });
  console.log("Worker ready");
  await runner.promise;
}
