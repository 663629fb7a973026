import subprocess
import sys

WITHOUT_UVLOOP = "import sys; sys.modules['uvloop'] = None; from rowcast.api.cli import main; main()"


def test_a_webhook_is_delivered_where_uvloop_is_not_installed(db, database_url, receiver):
    db.execute("select rowcast.subscribe('crm', '{order.*}', %s)", [receiver.url])
    db.execute("select rowcast.emit('order.paid')")
    environment = {"ROWCAST_DATABASE_URL": database_url, "ROWCAST_ALLOW_TARGETS": "127.0.0.1"}
    subprocess.run([sys.executable, "-c", WITHOUT_UVLOOP, "drain"], env=environment, check=True)
    assert len(receiver.wait_for(1)) == 1
