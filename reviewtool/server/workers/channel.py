"""Sends pickled messages between the main process and a worker.

Pickle is safe here because the two share a private socket pair.
"""

import asyncio
import pickle
import socket
from typing import Any, Self

_LENGTH_BYTES = 4


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def send_now(connection: socket.socket, message: object) -> None:
    connection.sendall(_framed(message))


def receive_now(connection: socket.socket) -> Any:
    """Blocks until one message arrives. Raises EOFError if the other side has closed."""
    size = int.from_bytes(connection.recv(_LENGTH_BYTES, socket.MSG_WAITALL))
    return pickle.loads(connection.recv(size, socket.MSG_WAITALL))


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.is_sending = True

    @classmethod
    async def over(cls, connection: socket.socket) -> Self:
        return cls(*await asyncio.open_unix_connection(sock=connection))

    def send(self, message: object) -> None:
        """Sends a message, or silently drops it if the channel is closing."""
        if self.is_sending and not self._writer.is_closing():
            self._writer.write(_framed(message))

    async def receive(self) -> Any:
        """Returns the next message, or None once the other side has stopped sending."""
        try:
            size = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
            return pickle.loads(await self._reader.readexactly(size))
        except (asyncio.IncompleteReadError, ConnectionError):
            return None

    def finish_sending(self) -> None:
        self.is_sending = False
        try:
            self._writer.write_eof()
        except OSError:
            self.close()

    def close(self) -> None:
        self.is_sending = False
        self._writer.close()

    async def flush(self) -> None:
        self._writer.transport.set_write_buffer_limits(0)
        await self._writer.drain()
