"""The public event types, as customers see them and as the team has declared them."""

from rowcast.adapters.postgres.catalog import read_catalog
from rowcast.adapters.postgres.database import fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.public.shapes import Catalog, CatalogEntry, Exposure, ExposureList
from rowcast.core.exposures.schemas import example_of

QUERIES = load_queries("exposures")


@operation("events:read", portal=True)
async def get_catalog(context: Context) -> Catalog:
    """List the public event types, each with a JSON Schema of its data and an example."""
    read = context.runtime.portal_catalog.read if context.caller.is_portal else read_catalog
    async with context.connection() as connection:
        types = await read(connection)
    return Catalog(
        [CatalogEntry(each.type, each.description, each.schema, example_of(each.schema)) for each in types]
    )


@operation("settings:read", operator=True)
async def list_exposures(context: Context) -> ExposureList:
    """List the exposures, from which every store's public events are made, and what is wrong with each."""
    async with context.connection() as connection:
        return ExposureList(await fetch_all(connection, Exposure, QUERIES["list"]))
