// graphile-worker with its local queue and batched completion: signs each job's event as Rowcast does, and posts it.
import { createHmac, randomBytes } from "node:crypto";
import { Logger, run, runMigrations } from "graphile-worker";
import { Pool } from "undici";

const connectionString = process.env.DATABASE_URL;
const logger = new Logger(() => () => {});

if (process.argv[2] === "migrate") {
  await runMigrations({ connectionString, logger });
} else {
  const options = JSON.parse(process.env.OPTIONS);
  const target = new URL(options.url);
  const pool = new Pool(target.origin, { connections: options.concurrency, keepAliveTimeout: 600_000 });
  // Every subscription's key is in memory from the start, so a job costs no query of its own.
  const keys = Array.from({ length: options.subscriptions }, () => randomBytes(64));

  // `dispatch` is undici's fastest way to send, as it makes no stream for the answer.
  const post = (headers, body) =>
    new Promise((resolve, reject) => {
      let status;
      pool.dispatch(
        { path: target.pathname, method: "POST", headers, body },
        {
          onRequestStart() {},
          onResponseStart: (_, statusCode) => (status = statusCode),
          onResponseData() {},
          onResponseEnd: () => (status < 300 ? resolve() : reject(new Error(`http_${status}`))),
          onResponseError: (_, error) => reject(error),
        },
      );
    });

  const deliver = ({ subscription, event }) => {
    const key = keys[subscription];
    const body = Buffer.from(JSON.stringify(event));
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = createHmac("sha256", key).update(`${event.id}.${timestamp}.`).update(body).digest("base64");
    const headers = {
      "content-type": "application/json",
      "user-agent": "Peer-Events/1",
      "webhook-id": event.id,
      "webhook-timestamp": String(timestamp),
      "webhook-signature": `v1,${signature}`,
      "x-peer-delivery": event.id,
      "x-peer-event": event.type,
      "x-peer-signature": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
    };
    return post(headers, body);
  };

  const refetchDelay = { durationMs: options.refetchDelayMs, threshold: options.localQueue - 1 };
  const worker = {
    concurrentJobs: options.concurrency,
    localQueue: { size: options.localQueue, ...(options.refetchDelayMs && { refetchDelay }) },
    completeJobBatchDelay: 50,
    failJobBatchDelay: 50,
  };
  const runner = await run({ connectionString, logger, taskList: { deliver }, preset: { worker } });
  console.log("Worker ready");
  await runner.promise;
}
