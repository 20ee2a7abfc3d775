"""The sampler's side of the socket. Requests are read at once, and sampled one at a time."""

import asyncio
import contextlib
import logging
import os
import secrets
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from filelock import FileLock, Timeout

from ..core.errors import CancelledError, MotionAdapterError, RequestError
from ..core.prompt.plan import plan
from ..core.prompt.request import Request
from . import protocol
from .address import Address, sampler_file
from .engine import Engine
from .protocol import Message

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
    def __init__(self) -> None:
        self.token = secrets.token_urlsafe()
        self.engine = Engine()
        self.worker = ThreadPoolExecutor(1)
        self.calls: set[asyncio.Task[None]] = set()
        self.last_used = time.monotonic()

    async def run(self, idle_seconds: float) -> None:
        server = await asyncio.start_server(
            lambda reader, writer: _Connection(self, writer).read(reader),
            protocol.HOST,
            port=0,
            limit=protocol.LONGEST_REQUEST,
        )
        port = server.sockets[0].getsockname()[1]
        Address(port, os.getpid(), self.token).publish()
        _log.info("Listening on %s:%d.", protocol.HOST, port)
        try:
            while self.calls or time.monotonic() - self.last_used < idle_seconds:
                await asyncio.sleep(min(idle_seconds, 1))
        finally:
            Address.withdraw()
            server.close()
            server.close_clients()


class _Connection:
    def __init__(self, service: _Service, writer: asyncio.StreamWriter) -> None:
        self._service, self._writer = service, writer
        self._cancels: dict[str | int, threading.Event] = {}

    async def read(self, reader: asyncio.StreamReader) -> None:
        try:
            with contextlib.suppress(ConnectionError):
                while (line := await reader.readline()) and self._accept(protocol.from_line(line)):
                    await self._writer.drain()
        except ValueError as error:
            self._fail(None, protocol.PARSE_ERROR, f"Cannot read the message: {error}")
        finally:
            for cancel in self._cancels.values():
                cancel.set()
            self._writer.close()

    def _accept(self, message: Message) -> bool:
        """Act on a message. False ends the connection."""
        call, method, params = message.get("id"), message.get("method"), message.get("params")
        params = params if isinstance(params, dict) else {}
        token = ascii(params.pop("token", None))
        if not secrets.compare_digest(token, ascii(self._service.token)):
            self._fail(call, protocol.REFUSED, "The token is missing or wrong.")
            return False
        self._service.last_used = time.monotonic()
        if method == "cancel":
            for target, cancel in self._cancels.items():
                if target == params.get("id"):
                    cancel.set()
            if call is not None:
                self._send(id=call, result=None)
        elif call is None:
            pass  # A notification gets no reply, so its work would be for nothing.
        elif not isinstance(call, str | int) or call in self._cancels:
            self._fail(None, protocol.INVALID_REQUEST, "An id must be an unused string or integer.")
        elif method in ("plan", "generate"):
            self._cancels[call] = threading.Event()
            task = asyncio.create_task(self._answer(call, method, params))
            self._service.calls.add(task)
            task.add_done_callback(self._service.calls.discard)
        else:
            self._fail(call, protocol.NO_SUCH_METHOD, f"There is no method {method!r}.")
        return True

    async def _answer(self, call: str | int, method: str, params: Message) -> None:
        try:
            download = bool(params.pop("download", True))
            request = _request(params)
            actions = [asdict(action) for action in plan(request)]
            result = actions if method == "plan" else await self._generate(call, request, download)
            self._send(id=call, result=result)
        except MotionAdapterError as error:
            self._fail(call, protocol.error_code(error), str(error))
        except Exception as error:
            _log.exception("A request failed.")
            self._fail(call, protocol.FAILED, f"The sampler failed: {error!r}")
        finally:
            del self._cancels[call]
            self._service.last_used = time.monotonic()

    async def _generate(self, call: str | int, request: Request, download: bool) -> Message:
        loop, cancel = asyncio.get_running_loop(), self._cancels[call]

        def report(stage: str, share: float) -> None:
            if cancel.is_set():
                raise CancelledError("The request was cancelled.")
            params = {"id": call, "stage": stage, "share": share}
            loop.call_soon_threadsafe(lambda: self._send(method="progress", params=params))

        def work() -> Message:
            motion = self._service.engine.generate(request, report, download=download)
            return protocol.motion_to_wire(motion)

        report("Waiting for the sampler", 0)
        return await loop.run_in_executor(self._service.worker, work)

    def _fail(self, call: object, code: int, text: str) -> None:
        self._send(id=call, error={"code": code, "message": text})

    def _send(self, **fields: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(protocol.to_line(**fields))


def _request(params: Message) -> Request:
    try:
        return Request(**params)
    except TypeError as error:
        raise RequestError(f"The request's fields are wrong: {error}") from error
