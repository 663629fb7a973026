from concurrent.futures import ThreadPoolExecutor

from rowcast.adapters.postgres.migrator import migrate
from rowcast.core.settings import Settings
from tests.support.waiting import wait_for


def test_the_api_tells_the_truth_about_its_database_and_recovers(private_postgres, make_server):
    url = private_postgres.create_database("shop")
    server = make_server(Settings(database_url=url))
    anyone = server.client_with("rc_unknown")
    for path in "/readyz", "/api/events":
        assert (anyone.get(path).status_code, "rowcast migrate" in anyone.get(path).text) == (503, True)
    migrate(url)
    api = server.client()

    def statuses(*paths):
        with ThreadPoolExecutor(len(paths)) as pool:
            return [answer.status_code for answer in pool.map(api.get, paths)]

    wait_for(lambda: statuses(*["/api/events"] * 10) and server.runtime.database.get_stats()["pool_size"] > 2)
    private_postgres.restart()
    assert statuses("/readyz", *["/api/events"] * 10) == [200] * 11

    private_postgres.crash()
    assert statuses("/healthz", "/readyz", "/api/events") == [200, 503, 503]
    assert [api.head(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    private_postgres.start()
    assert statuses("/api/events") + statuses("/readyz") == [200, 200]
