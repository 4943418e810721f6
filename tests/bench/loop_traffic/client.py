"""One host's HTTPS client: a pool of HTTP/1.1 connections, or one shared HTTP/2 connection."""
import asyncio
import ssl
import time

import h2.events

from loop_traffic.http2 import Http2
from loop_traffic.link import PORT, addresses
from loop_traffic.provider import NAME, Reply

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
HEADERS = [("content-type", "application/json"), ("user-agent", "agenttap-bench/1"),
           ("authorization", "Bearer " + "0" * 100)]


class Client:
    def __init__(self, number: int, context: ssl.SSLContext, keeps_alive: bool) -> None:
        self.address, self.server = addresses(number)
        self.context, self.keeps_alive = context, keeps_alive
        self.turn_starts: list[float] = []

    async def post(self, size: int, reply: Reply, is_turn: bool = True) -> None:
        if is_turn:
            self.turn_starts.append(time.time())
        await self.exchange(b"x" * size, reply.path())

    async def connect(self) -> Streams:
        return await asyncio.open_connection(self.server, PORT, local_addr=(self.address, 0),
                                             ssl=self.context, server_hostname=NAME, limit=1 << 22)

    async def exchange(self, body: bytes, path: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class Http1Client(Client):
    def __init__(self, number: int, context: ssl.SSLContext, keeps_alive: bool) -> None:
        super().__init__(number, context, keeps_alive)
        self.idle: list[Streams] = []

    async def exchange(self, body: bytes, path: str) -> None:
        reader, writer = self.idle.pop() if self.idle else await self.connect()
        headers = [("host", NAME), *HEADERS, ("content-length", str(len(body)))]
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers)
        writer.write(f"POST {path} HTTP/1.1\r\n{lines}\r\n".encode() + body)
        await reader.readuntil(b"\r\n0\r\n\r\n")
        self.idle.append((reader, writer))
        if not self.keeps_alive:
            self.close()

    def close(self) -> None:
        while self.idle:
            self.idle.pop()[1].close()


class Http2Client(Client):
    def __init__(self, number: int, context: ssl.SSLContext, keeps_alive: bool) -> None:
        super().__init__(number, context, keeps_alive)
        self.connection: Http2 | None = None
        self.connecting = asyncio.Lock()
        self.awaited: dict[int, asyncio.Event] = {}

    async def read(self, connection: Http2) -> None:
        async for event in connection.events():
            if isinstance(event, h2.events.StreamEnded):
                self.awaited.pop(event.stream_id).set()

    async def exchange(self, body: bytes, path: str) -> None:
        async with self.connecting:
            if not self.connection:
                self.connection = Http2(*await self.connect(), client=True)
                self.reading = asyncio.create_task(self.read(self.connection))
        connection = self.connection
        stream = connection.state.get_next_available_stream_id()
        ended = self.awaited[stream] = asyncio.Event()
        connection.state.send_headers(stream, [(":method", "POST"), (":scheme", "https"),
                                               (":authority", NAME), (":path", path), *HEADERS])
        await connection.send(stream, body)
        connection.end(stream)
        await ended.wait()
        if not self.keeps_alive and not self.awaited:
            self.close()

    def close(self) -> None:
        if self.connection:
            self.reading.cancel()
            self.connection.writer.close()
        self.connection = None
