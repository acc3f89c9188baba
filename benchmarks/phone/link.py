"""A TCP proxy on loopback that simulates a slow or interrupted network."""

import asyncio
import threading
import time
from contextlib import suppress

SEGMENT_BYTES = 4096


class SimulatedLink:
    """Both directions share the bandwidth, as on Wi-Fi. During an outage, data is held and connections stay open."""

    def __init__(self, target_port: int, bits_per_second: float, round_trip_seconds: float) -> None:
        self.is_down = False
        self.byte_count = 0
        self._target_port = target_port
        self._seconds_per_byte, self._latency_seconds = 8 / bits_per_second, round_trip_seconds / 2
        self._busy_until = 0.0
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        start = asyncio.start_server(self._handle_connection, "127.0.0.1", 0)
        self.port: int = asyncio.run_coroutine_threadsafe(start, self._loop).result().sockets[0].getsockname()[1]

    async def _forward_data(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        segments: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver_segments() -> None:
            with suppress(OSError):
                while (segment := await segments.get())[1] and not writer.is_closing():
                    await asyncio.sleep(segment[0] - time.monotonic())
                    writer.write(segment[1])
            writer.close()

        delivery = asyncio.create_task(deliver_segments())
        with suppress(OSError):
            while data := await reader.read(SEGMENT_BYTES):
                while self.is_down:
                    await asyncio.sleep(0.05)
                self.byte_count += len(data)
                self._busy_until = max(self._busy_until, time.monotonic()) + len(data) * self._seconds_per_byte
                segments.put_nowait((self._busy_until + self._latency_seconds, data))
                # Reading at the link's rate interleaves the connections.
                await asyncio.sleep(self._busy_until - time.monotonic() - 0.01)
        segments.put_nowait((0, b""))
        await delivery

    async def _handle_connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            target_reader, target_writer = await asyncio.open_connection("127.0.0.1", self._target_port)
        except OSError:
            writer.close()
            return
        await asyncio.gather(self._forward_data(reader, target_writer), self._forward_data(target_reader, writer))
