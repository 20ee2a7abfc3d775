"""The sampler's side of the socket. Requests are read at once, and sampled one at a time."""

import asyncio
import contextlib
import logging
import os
import secrets
import time
from collections.abc import AsyncGenerator

from filelock import FileLock, Timeout

from ..core.errors import MotionAdapterError
from . import protocol
from .address import Address, sampler_file
from .calls import METHODS, Answering
from .engine import Engine
from .protocol import Message
from .worker import Worker

MOST_CALLS = 256
_MOST_BYTES_HELD = 8 * protocol.LONGEST_REQUEST
_BUSY = "The sampler has too many requests waiting. Try again when some are done."

type _Id = str | float

_log = logging.getLogger(__name__)


def serve(idle_seconds: float) -> None:
    """Serve until nothing has been asked for `idle_seconds`, unless a sampler already runs."""
    try:
        lock = FileLock(sampler_file(".lock")).acquire(blocking=False)
    except Timeout:
        _log.info("A sampler is already running.")
        return
    with lock:
        asyncio.run(_Service().run(idle_seconds))


class _Service:
    """`held` counts the bytes of the messages that are arriving or waiting."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.engine, self.worker = Engine(), Worker()
        self.calls: set[asyncio.Task[None]] = set()
        self.last_used, self.stopping, self.held = time.monotonic(), False, 0

    async def run(self, idle_seconds: float) -> None:
        server = await asyncio.start_server(
            lambda reader, writer: _Connection(self, writer).read(reader), protocol.HOST, port=0
        )
        port = server.sockets[0].getsockname()[1]
        Address(port, os.getpid(), self.token).publish()
        _log.info("Listening on %s:%d.", protocol.HOST, port)
        try:
            while self.calls or not (
                self.stopping or time.monotonic() - self.last_used > idle_seconds
            ):
                await asyncio.sleep(0.25)
        finally:
            Address.withdraw()
            server.close()
            server.close_clients()


class _Connection:
    def __init__(self, service: _Service, writer: asyncio.StreamWriter) -> None:
        self._service, self._writer = service, writer
        self._open: dict[_Id, Answering] = {}

    async def read(self, reader: asyncio.StreamReader) -> None:
        try:
            with contextlib.suppress(OSError):
                async with contextlib.aclosing(self._lines(reader)) as lines:
                    async for line in lines:
                        if not self._accept(protocol.from_line(line), len(line)):
                            break
                        await self._writer.drain()
        except (ValueError, TypeError) as error:
            code = (
                protocol.INVALID_REQUEST if isinstance(error, TypeError) else protocol.PARSE_ERROR
            )
            self._fail(None, code, f"Cannot read the message: {error}.")
        finally:
            for answering in self._open.values():
                answering.cancelled.set()
            self._writer.close()

    async def _lines(self, reader: asyncio.StreamReader) -> AsyncGenerator[bytes]:
        """A stream's own limit is for one connection. This one also holds for all together."""
        service, unfinished, counted = self._service, bytearray(), 0
        try:
            while chunk := await reader.read(1 << 18):
                unfinished += chunk
                if b"\n" in chunk:
                    *lines, unfinished = unfinished.split(b"\n")
                    for line in filter(bytearray.strip, lines):
                        yield bytes(line)
                service.held, counted = service.held - counted + len(unfinished), len(unfinished)
                if counted > protocol.LONGEST_REQUEST:
                    raise ValueError(f"it is longer than {protocol.LONGEST_REQUEST >> 20} MB")
                if counted and service.held > _MOST_BYTES_HELD:
                    self._fail(None, protocol.BUSY, _BUSY)
                    return
        finally:
            service.held -= counted

    def _accept(self, message: Message, size: int) -> bool:
        """Act on a message. False ends the connection."""
        call, method, params = message.get("id"), message.get("method"), message.get("params")
        service, params = self._service, params if isinstance(params, dict) else {}
        if isinstance(call, bool) or not isinstance(call, str | int | float | None):
            raise TypeError("an id must be a string or a number")
        if not secrets.compare_digest(ascii(params.pop("token", None)), ascii(service.token)):
            self._fail(call, protocol.REFUSED, "The token is missing or wrong.")
            return False
        service.last_used = time.monotonic()
        if method in ("cancel", "stop"):
            service.stopping |= method == "stop"
            for target, answering in self._open.items():
                if target == params.get("id"):
                    answering.cancelled.set()
            if call is not None:
                self._send(id=call, result=None)
        elif call is None:
            pass  # A notification gets no reply, so its work would be for nothing.
        elif call in self._open:
            self._fail(None, protocol.INVALID_REQUEST, f"The id {call!r} is in use.")
        elif method not in METHODS:
            self._fail(call, protocol.NO_SUCH_METHOD, f"There is no method {method!r}.")
        elif len(service.calls) >= MOST_CALLS or service.held > _MOST_BYTES_HELD:
            self._fail(call, protocol.BUSY, _BUSY)
        else:
            self._begin(call, method, params, size)
        return True

    def _begin(self, call: _Id, method: str, params: Message, size: int) -> None:
        def tell(stage: str, share: float) -> None:
            self._send(method="progress", params={"id": call, "stage": stage, "share": share})

        service = self._service
        self._open[call] = Answering(service.engine, service.worker, tell)
        service.held += size
        service.calls.add(task := asyncio.create_task(self._answer(call, method, params, size)))
        task.add_done_callback(service.calls.discard)

    async def _answer(self, call: _Id, method: str, params: Message, size: int) -> None:
        try:
            self._send(id=call, result=await self._open[call].result(method, params))
        except MotionAdapterError as error:
            self._send(id=call, error=protocol.error_to_wire(error))
        except Exception as error:
            _log.exception("A request failed.")
            log = sampler_file(".log")
            self._fail(call, protocol.FAILED, f"The sampler failed: {error!r} (log: {log})")
        finally:
            del self._open[call]
            self._service.held -= size
            self._service.last_used = time.monotonic()

    def _fail(self, call: object, code: int, text: str) -> None:
        self._send(id=call, error={"code": code, "message": text})

    def _send(self, **members: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(protocol.to_line(**members))
