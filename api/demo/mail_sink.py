"""Just enough SMTP to accept the demo's mail and count it."""

import asyncio
from contextlib import closing, suppress


class MailSink:
    def __init__(self) -> None:
        self.count = 0

    async def handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, asyncio.IncompleteReadError):
            writer.write(b"220 demo\r\n")
            while (verb := (await reader.readuntil(b"\r\n"))[:4].upper()) != b"QUIT":
                if verb == b"DATA":
                    writer.write(b"354 Go on\r\n")
                    await reader.readuntil(b"\r\n.\r\n")
                    self.count += 1
                writer.write(b"250 OK\r\n")
            writer.write(b"221 Bye\r\n")
