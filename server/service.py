"""The sampler's side of the socket. Requests are read at once, and sampled one at a time."""

import asyncio
import contextlib
import logging
import os
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial

from filelock import FileLock, Timeout

from ..core.errors import CancelledError, MotionAdapterError
from ..core.prompt.plan import plan
from ..core.prompt.request import Request
from . import protocol
from .address import Address, sampler_file
from .client import clips
from .engine import Engine, Host, Report, batches
from .protocol import Message, Outcome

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
        self.last_used, self.stopping = time.monotonic(), False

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
        if method == "stop":
            self._service.stopping = True
        elif method == "cancel":
            for target, cancel in self._cancels.items():
                if target == params.get("id"):
                    cancel.set()
            if call is not None:
                self._send(id=call, result=None)
        elif call is None:
            pass  # A notification gets no reply, so its work would be for nothing.
        elif not isinstance(call, str | int) or call in self._cancels:
            self._fail(None, protocol.INVALID_REQUEST, "An id must be an unused string or integer.")
        elif method in ("plan", "generate", "generate_many", "status"):
            self._cancels[call] = threading.Event()
            task = asyncio.create_task(self._answer(call, method, params))
            self._service.calls.add(task)
            task.add_done_callback(self._service.calls.discard)
        else:
            self._fail(call, protocol.NO_SUCH_METHOD, f"There is no method {method!r}.")
        return True

    async def _answer(self, call: str | int, method: str, params: Message) -> None:
        try:
            self._send(id=call, result=await self._result(call, method, params))
        except MotionAdapterError as error:
            self._send(id=call, error=protocol.error_to_wire(error))
        except Exception as error:
            _log.exception("A request failed.")
            self._fail(call, protocol.FAILED, f"The sampler failed: {error!r}")
        finally:
            del self._cancels[call]
            self._service.last_used = time.monotonic()

    async def _result(self, call: str | int, method: str, params: Message) -> object:
        given = (params.pop(name, getattr(Host, name)) for name in ("device", "models", "download"))
        device, models, download = given
        host = Host(str(device), str(models), bool(download))
        if method == "status":
            return await self._work(call, partial(self._service.engine.status, host))
        if method == "generate_many":
            requests = protocol.requests_from_wire(params.get("requests"))
            return list(map(protocol.outcome_to_wire, await self._generate(call, requests, host)))
        actions = plan(request := protocol.request_from_wire(params))
        if method == "plan":
            return list(map(asdict, actions))
        return protocol.motion_to_wire(*clips(await self._generate(call, [request], host)))

    async def _generate(
        self, call: str | int, requests: list[Request], host: Host
    ) -> list[Outcome]:
        """Each batch queues by itself, so that other clients get their turn in between."""
        outcomes: dict[int, Outcome] = {}
        for batch in batches(requests):
            work = partial(self._service.engine.generate, [requests[n] for n in batch], host)
            made = await self._work(
                call, work, len(outcomes) / len(requests), len(batch) / len(requests)
            )
            outcomes |= zip(batch, made, strict=True)
        return [outcomes[number] for number in range(len(requests))]

    async def _work[Result](
        self, call: str | int, work: Callable[[Report], Result], done: float = 0, share: float = 1
    ) -> Result:
        """Run in the one worker thread, as this `share` of the call."""
        loop, cancel = asyncio.get_running_loop(), self._cancels[call]

        def report(stage: str, part: float) -> None:
            if cancel.is_set():
                raise CancelledError("The request was cancelled.")
            params = {"id": call, "stage": stage, "share": done + part * share}
            loop.call_soon_threadsafe(lambda: self._send(method="progress", params=params))

        report("Waiting for the sampler", 0)
        return await loop.run_in_executor(self._service.worker, work, report)

    def _fail(self, call: object, code: int, text: str) -> None:
        self._send(id=call, error={"code": code, "message": text})

    def _send(self, **fields: object) -> None:
        if not self._writer.is_closing():
            self._writer.write(protocol.to_line(**fields))
