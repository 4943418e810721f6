"""A mock provider over TLS. The request's path says how it is to reply."""
import asyncio
import os
import ssl
import subprocess
from collections.abc import AsyncIterator
from contextlib import suppress
from multiprocessing.synchronize import Event
from pathlib import Path
from typing import NamedTuple

import h2.events

from loop_traffic.http2 import Http2
from loop_traffic.link import PORT

NAME = "llm.bench.example"
EVENTS_A_SECOND = 6


class Reply(NamedTuple):
    wait: float  # before the first byte
    streams_for: float  # 0 for a reply in one piece
    size: int

    def path(self) -> str:
        return f"/v1/{self.wait:.3f}/{self.streams_for:.3f}/{self.size}"


def make_certificate(folder: Path) -> Path:
    path = folder / "provider.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1",
                    "-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME}",
                    "-keyout", path, "-out", path], check=True, capture_output=True)
    return path


async def pieces(path: str) -> AsyncIterator[bytes]:
    wait, streams_for, size = map(float, path.split("/")[2:])
    await asyncio.sleep(wait)
    count = 1 + int(streams_for * EVENTS_A_SECOND)
    for index in range(count):
        await asyncio.sleep(streams_for / count if index else 0)
        yield b"data: " + b"x" * int(size / count) + b"\n\n"


def reply_headers() -> list[tuple[str, str]]:
    return [("content-type", "text/event-stream"), ("request-id", os.urandom(120).hex())]


async def serve_http1(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while True:
        request = (await reader.readuntil(b"\r\n\r\n")).decode().split()
        await reader.readexactly(int(request[request.index("content-length:") + 1]))
        lines = "".join(f"{name}: {value}\r\n" for name, value in reply_headers())
        head = f"HTTP/1.1 200 OK\r\n{lines}transfer-encoding: chunked\r\n\r\n".encode()
        async for piece in pieces(request[1]):
            writer.write(head + b"%x\r\n%s\r\n" % (len(piece), piece))
            head = b""
        writer.write(b"0\r\n\r\n")


async def serve_http2(connection: Http2) -> None:
    async def answer(stream: int, path: str) -> None:
        started = False
        async for piece in pieces(path):
            if not started:
                connection.state.send_headers(stream, [(":status", "200"), *reply_headers()])
            started = True
            await connection.send(stream, piece)
        connection.end(stream)

    paths, answers = {}, []
    async for event in connection.events():
        if isinstance(event, h2.events.RequestReceived):
            paths[event.stream_id] = dict(event.headers)[":path"]
        elif isinstance(event, h2.events.StreamEnded):
            answers.append(asyncio.create_task(answer(event.stream_id, paths[event.stream_id])))


async def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, OSError):
        if writer.get_extra_info("ssl_object").selected_alpn_protocol() == "h2":
            await serve_http2(Http2(reader, writer, client=False))
        else:
            await serve_http1(reader, writer)
    writer.close()


def serve(certificate: Path, ready: Event) -> None:
    async def listen() -> None:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        context.set_alpn_protocols(["h2", "http/1.1"])
        server = await asyncio.start_server(accept, "0.0.0.0", PORT, ssl=context, backlog=1024)
        ready.set()
        await server.serve_forever()

    asyncio.run(listen())
