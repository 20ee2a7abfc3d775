"""A call's trip to the sampler and back, without ever blocking unless asked to."""

import contextlib
import select
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from typing import Any

from ..core.errors import CancelledError, RequestError, SamplerError
from ..core.prompt.request import Request
from . import launcher, protocol
from .address import Address, sampler_file
from .protocol import Message, Outcome
from .runtime import Runtime

_SECONDS_TO_START = 60
# A sampler acknowledges at once, so silence means that the port is now another program's.
_SECONDS_TO_ACKNOWLEDGE = 10
_SECONDS_BETWEEN_LAUNCHES = 1
# Loopback connects at once, but Windows takes two seconds to refuse.
_SECONDS_TO_CONNECT = 0.012


def stop_sampler(*, wait: bool = False) -> None:
    """End the running sampler, if there is one, once it has done what it was asked."""
    if address := Address.read():
        with (
            contextlib.suppress(OSError),
            socket.create_connection((protocol.HOST, address.port), 1) as link,
        ):
            link.sendall(protocol.to_line(method="stop", params={"token": address.token}))
            if wait:
                link.settimeout(_SECONDS_TO_ACKNOWLEDGE)
                link.recv(1)


class Call[Result]:
    """Call `poll` until it returns the result, or `wait`. `stage` and `progress` say how it goes.

    A sampler is started if none is running. `download` lets it fetch CLIP if it has none.
    """

    def __init__(
        self, method: str, params: Message, decode: Callable[[Any], Result], *, download: bool
    ) -> None:
        self.stage, self.progress = "Starting the sampler", 0.0
        self._runtime, self._method, self._decode = Runtime.load(), method, decode
        host = {"device": self._runtime.device, "models": self._runtime.model_folder}
        self._params = params | host | {"download": download}
        self._socket: socket.socket | None = None
        self._unsent, self._received = memoryview(b""), bytearray()
        self._process: subprocess.Popen[bytes] | None = None
        self._tried: set[Address] = set()
        self._began = self._launched = self._sent = time.monotonic()
        self._acknowledged = self._cancelled = False

    def send(self) -> None:
        """Hand it to a sampler that is running, without waiting for the first `poll`."""
        if self._socket is None and (address := Address.read()):
            with contextlib.suppress(OSError):
                self._send(address)
                self._flush()

    def poll(self) -> Result | None:
        if self._cancelled:
            raise CancelledError("The request was cancelled.")
        try:
            if self._socket is None:
                self._connect()
            return self._read(self._socket) if self._socket else None
        except BaseException:
            self._close()
            raise

    def wait(self, on_stage: Callable[[str], None] = lambda _: None) -> Result:
        told = ""
        try:
            while (result := self.poll()) is None:
                if told != self.stage:
                    on_stage(told := self.stage)
                if self._socket:
                    select.select([self._socket], [self._socket] if self._unsent else [], [], 0.1)
                else:
                    time.sleep(0.02)
        finally:
            self._close()
        return result

    def cancel(self) -> None:
        """The sampler drops the work of a client that hangs up."""
        self._cancelled = True
        self._close()

    def _connect(self) -> None:
        address = Address.read()
        if address and address not in self._tried:
            self._tried.add(address)
            with contextlib.suppress(OSError):
                self._send(address)
                return
        self._close()
        self._ensure_launched()

    def _send(self, address: Address) -> None:
        line = protocol.to_line(
            id=1, method=self._method, params=self._params | {"token": address.token}
        )
        if len(line) > protocol.LONGEST_REQUEST:
            raise RequestError(
                f"The request is over {protocol.LONGEST_REQUEST >> 20} MB. Use a shorter base "
                "clip, or one with fewer frames a second."
            )
        self._socket = socket.create_connection((protocol.HOST, address.port), _SECONDS_TO_CONNECT)
        self._unsent = memoryview(line)
        self._socket.setblocking(False)
        self._sent = time.monotonic()

    def _ensure_launched(self) -> None:
        now = time.monotonic()
        status = self._process.poll() if self._process else None
        if status or now - self._began > _SECONDS_TO_START:
            raise SamplerError(f"The sampler did not start: {launcher.last_words()}")
        # Ours gave way to another sampler, which may itself have been on its way out.
        gave_way = status == 0 and now - self._launched > _SECONDS_BETWEEN_LAUNCHES
        if gave_way:
            self._tried.clear()
        if self._process is None or gave_way:
            self._process, self._launched = launcher.launch(self._runtime.find_python()), now

    def _read(self, connection: socket.socket) -> Result | None:
        try:
            self._flush()
            while chunk := connection.recv(1 << 20):
                self._received += chunk
                if b"\n" in chunk and (result := self._take_messages()):
                    self._close()
                    return result
        except BlockingIOError:
            if self._acknowledged or time.monotonic() - self._sent < _SECONDS_TO_ACKNOWLEDGE:
                return None
        except (OSError, ValueError, TypeError, KeyError):
            pass
        if self._acknowledged:
            raise SamplerError(
                "The sampler stopped midway. Try again. If it ran out of memory, ask for a shorter "
                f"clip or fewer takes. (log: {sampler_file('.log')})"
            )
        self._close()
        return None

    def _flush(self) -> None:
        while self._socket and self._unsent:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
            self._sent = time.monotonic()

    def _take_messages(self) -> Result | None:
        *lines, self._received = self._received.split(b"\n")
        for line in lines:
            message = protocol.from_line(bytes(line))
            if "error" in message:
                if message["error"]["code"] == protocol.REFUSED:
                    raise ConnectionRefusedError
                raise protocol.error_from_wire(message["error"])
            if "result" in message:
                return self._decode(message["result"])
            self._acknowledged = True
            self.stage, self.progress = message["params"]["stage"], message["params"]["share"]
        return None

    def _close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._received.clear()


class Job(Call[list[Outcome]]):
    """An outcome for each request."""

    def __init__(self, requests: Sequence[Request], *, download: bool = True) -> None:
        super().__init__(
            "generate_many",
            {"requests": protocol.requests_to_wire(requests)},
            lambda result: list(map(protocol.outcome_from_wire, result)),
            download=download,
        )
