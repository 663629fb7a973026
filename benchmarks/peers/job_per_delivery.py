"""The plain way: one procrastinate job and one signed httpx POST for each delivery."""

import os
import time
from typing import Any

import httpx
import msgspec
import procrastinate
import uvloop

from rowcast.core.webhooks.signing import new_secret, signing_key, webhook_signature

CONCURRENCY = 16


async def main() -> None:
    options = {"options": "-c search_path=bench_jobs"}
    connector = procrastinate.PsycopgConnector(
        conninfo=os.environ["DATABASE_URL"], kwargs=options, max_size=8
    )
    app, keys = procrastinate.App(connector=connector), [signing_key(new_secret())]
    # A client for each slot is many times faster than one shared pool.
    clients = [httpx.AsyncClient(verify=False, trust_env=False) for _ in range(CONCURRENCY)]

    @app.task(name="deliver")
    async def deliver(**payload: Any) -> None:
        body, timestamp = msgspec.json.encode(payload), int(time.time())
        headers = {
            "content-type": "application/json",
            "webhook-id": payload["id"],
            "webhook-timestamp": str(timestamp),
            "webhook-signature": webhook_signature(keys, payload["id"], timestamp, body),
        }
        client = clients.pop()
        try:
            (await client.post(os.environ["TARGET_URL"], content=body, headers=headers)).raise_for_status()
        finally:
            clients.append(client)

    async with app.open_async():
        print("Worker ready", flush=True)
        await app.run_worker_async(concurrency=CONCURRENCY, delete_jobs="successful")


if __name__ == "__main__":
    uvloop.run(main())
