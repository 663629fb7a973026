import subprocess
import sys


def test_the_client_loads_neither_the_database_driver_nor_the_worker():
    program = "import sys; from rowcast.api import AsyncClient, Client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "rowcast.api.client.methods" in loaded
    assert not {"psycopg", "procrastinate", "litestar", "uvicorn", "rowcast.adapters"} & loaded
