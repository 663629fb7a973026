"""Real brokers on loopback, behind one interface. Kafka is its client's own mock cluster, in a process."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass

from tests.support.programs import require_program
from tests.support.waiting import wait_for


@dataclass
class Received:
    topic: str
    body: bytes
    # Kafka's key and headers, NATS's headers, or a stream entry's other fields.
    labels: dict

    @property
    def envelope(self):
        return json.loads(self.body)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """Keeps its messages in `folder`, so that it has them after it is killed and started again."""

    def __init__(self, folder, *options):
        self.folder, self.options, self.port = folder, options, free_port()
        self.url = f"{self.kind}://127.0.0.1:{self.port}"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def start(self):
        self.process = subprocess.Popen([*self.command(), *map(str, self.options)], stdout=subprocess.DEVNULL)
        wait_for(self._listens)

    def stop(self):
        self.__exit__()

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class RedisServer(Server):
    kind = "redis"

    def command(self):
        where = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", self.folder]
        return [require_program("redis-server"), *where, "--appendonly", "yes", "--save", ""]

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def prepare(self):
        """A stream is made by its first entry."""

    def received(self):
        with self.client() as client:
            return [
                Received(
                    key.decode(), fields.pop(b"body"), {k.decode(): v.decode() for k, v in fields.items()}
                )
                for key in client.scan_iter(_type="stream")
                for _, fields in client.xrange(key)
            ]


class NatsServer(Server):
    kind = "nats"

    def command(self):
        where = ["--addr", "127.0.0.1", "--port", str(self.port), "--store_dir", self.folder]
        return [require_program("nats-server"), *where, "--jetstream", "--log", self.folder / "nats.log"]

    def stop(self):
        # This server writes its messages to disk a moment after it has acknowledged them.
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def prepare(self, **login):
        self._run(lambda stream: stream.add_stream(name="shop", subjects=["shop.>"]), **login)

    def received(self):
        async def read(stream):
            count = (await stream.stream_info("shop")).state.messages
            messages = [await stream.get_msg("shop", number + 1) for number in range(count)]
            return [Received(each.subject, each.data, each.headers) for each in messages]

        return self._run(read)

    def _run(self, use, **login):
        import nats

        async def run():
            async with await nats.connect(self.url, **login) as client:
                return await use(client.jetstream())

        return asyncio.run(run())


MOCK_CLUSTER = """
import sys
from confluent_kafka import Producer
cluster = Producer({"test.mock.num.brokers": 1, "log_level": 0})
print(cluster.list_topics(timeout=30).brokers[1].port, flush=True)
sys.stdin.read()
"""


class KafkaServer(Server):
    """The mock holds its messages in memory, so stopping it freezes its process."""

    kind = "kafka"

    def __enter__(self):
        self.process = subprocess.Popen(
            [sys.executable, "-c", MOCK_CLUSTER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.port = int(self.process.stdout.readline())
        self.url = f"kafka://127.0.0.1:{self.port}"
        return self

    def stop(self):
        self.process.send_signal(signal.SIGSTOP)

    def start(self):
        self.process.send_signal(signal.SIGCONT)

    def prepare(self):
        """A topic is made by its first message."""

    def received(self):
        from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

        options = {"group.id": "tests", "enable.partition.eof": True, "fetch.wait.max.ms": 10}
        consumer = Consumer({"bootstrap.servers": f"127.0.0.1:{self.port}", **options})
        topics = consumer.list_topics(timeout=30).topics.values()
        partitions = [
            TopicPartition(t.topic, number, OFFSET_BEGINNING) for t in topics for number in t.partitions
        ]
        consumer.assign(partitions)
        found, unfinished = [], len(partitions)
        while unfinished:
            message = consumer.poll(30)
            if message.error():
                unfinished -= 1
                continue
            labels = {name: value.decode() for name, value in [*message.headers(), ("key", message.key())]}
            found.append(Received(message.topic(), message.value(), labels))
        consumer.close()
        return found


SERVERS = {server.kind: server for server in (KafkaServer, NatsServer, RedisServer)}
