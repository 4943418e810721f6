"""What the client and the provider share of an HTTP/2 connection."""
import asyncio
from collections.abc import AsyncIterator
from typing import Any

import h2.config
import h2.connection
import h2.events


class Http2:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter,
                 client: bool) -> None:
        self.reader, self.writer = reader, writer
        self.state = h2.connection.H2Connection(h2.config.H2Configuration(client, "ascii"))
        self.window_opened = asyncio.Event()
        self.state.initiate_connection()
        self.flush()

    def flush(self) -> None:
        self.writer.write(self.state.data_to_send())

    async def send(self, stream: int, data: bytes) -> None:
        while data:
            room = min(self.state.local_flow_control_window(stream),
                       self.state.max_outbound_frame_size)
            if room:
                self.state.send_data(stream, data[:room])
                self.flush()
                data = data[room:]
            else:
                self.window_opened.clear()
                await self.window_opened.wait()

    def end(self, stream: int) -> None:
        self.state.end_stream(stream)
        self.flush()

    async def events(self) -> AsyncIterator[Any]:
        """Runs flow control, and ends with the connection."""
        while data := await self.reader.read(65536):
            for event in self.state.receive_data(data):
                if isinstance(event, h2.events.DataReceived):
                    self.state.acknowledge_received_data(event.flow_controlled_length,
                                                         event.stream_id)
                yield event
            self.window_opened.set()
            self.flush()
