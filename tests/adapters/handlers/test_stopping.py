import asyncio
from types import SimpleNamespace

import pytest

from rowcast.adapters.apps.extension import AppExtension


@pytest.mark.anyio
async def test_stopping_lets_each_projection_finish_cancelling_its_query(app, settings):
    cleaned_up, started = [], asyncio.Barrier(3)

    def following(turns):
        async def follow(*_):
            try:
                await started.wait()
                await asyncio.Future()
            finally:
                for _ in range(turns):
                    await asyncio.sleep(0)
                cleaned_up.append(turns)

        return follow

    for name in ("quick", "slow"):
        app.projection(name, "a.b")(lambda events, connection: None)
    extension = AppExtension(app)
    extension.projections["quick"].follow, extension.projections["slow"].follow = following(0), following(50)
    task = asyncio.create_task(extension.follow(SimpleNamespace(settings=settings, database=None)))
    await started.wait()
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])
    assert cleaned_up == [0, 50]
