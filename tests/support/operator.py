"""Runs the operator's tools inside the test's process, which is much quicker than their commands."""

import asyncio

import pytest


@pytest.fixture
def operate(settings):
    """`operate(operation, *arguments, settings=)` calls it as the local operator."""
    from rowcast.api.operations.base.context import local_operator, open_runtime

    def run(operation, *arguments, settings=settings, **options):
        async def call():
            async with open_runtime(settings) as runtime:
                return await operation(await local_operator(runtime), *arguments, **options)

        return asyncio.run(call())

    return run
