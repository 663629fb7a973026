"""An application that writes steadily to an Installation's tables, and notes how each transaction went."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.release.installation import HIDDEN
from tests.support.waiting import wait_for

ORDER = """insert into orders values (%(order)s, 'acme', %(step)s, %(hidden)s, %(hidden)s)
           on conflict (id) do update set step = excluded.step"""
CUSTOMER = "insert into customers values (%(step)s, %(step)s, %(hidden)s)"
EMIT = "select rowcast.emit('order.checked', jsonb_build_object('step', %(step)s::int), store => 'acme')"
# An upgrade meets a transaction between two statements as well as inside one.
TRANSACTIONS = [[ORDER], [ORDER, CUSTOMER], [CUSTOMER, EMIT, ORDER], [EMIT, ORDER]]
ORDERS_OF_A_WRITER = 20
TRANSACTIONS_ON_A_CONNECTION = 25


class Traffic:
    """Each transaction writes its step to one order. `seconds` has how long each committed step took."""

    def __init__(self, url, writers=4, pause=0.02):
        self.seconds, self.failures, self.warnings = {}, [], []
        self._url, self._pause, self._count = url, pause, writers
        self._steps, self._stop = itertools.count(1), threading.Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(self._count)
        self._writers = [self._pool.submit(self._write, number) for number in range(self._count)]
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for writer in self._writers:
            writer.result()

    def wait_for_more(self, count):
        wanted = len(self.seconds) + count
        wait_for(lambda: len(self.seconds) >= wanted, 120)

    def _write(self, number):
        while not self._stop.is_set():
            # A new connection has yet to plan the trigger's statements, so it takes other locks.
            with psycopg.connect(self._url, autocommit=True) as connection:
                connection.add_notice_handler(lambda notice: self.warnings.append(notice.message_primary))
                for _ in range(TRANSACTIONS_ON_A_CONNECTION):
                    if not self._stop.wait(self._pause):
                        self._transact(connection, number, next(self._steps))

    def _transact(self, connection, number, step):
        values = {"order": number * ORDERS_OF_A_WRITER + step % ORDERS_OF_A_WRITER, "step": step}
        started = time.monotonic()
        try:
            with connection.transaction():
                for statement in TRANSACTIONS[number % len(TRANSACTIONS)]:
                    connection.execute(statement, values | {"hidden": HIDDEN})
        except psycopg.Error as error:
            self.failures.append(str(error))
        else:
            self.seconds[step] = time.monotonic() - started
