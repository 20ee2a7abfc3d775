"""One request's trip to the sampler and back, without ever blocking unless asked to."""

import contextlib
import select
import socket
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict

from ..core.errors import CancelledError, SamplerError
from ..core.motion.clip import Motion
from ..core.prompt.request import Request
from . import launcher, protocol
from .address import Address

_SECONDS_TO_START = 60
# A sampler acknowledges at once, so silence means that the port is now another program's.
_SECONDS_TO_ACKNOWLEDGE = 10
_SECONDS_BETWEEN_LAUNCHES = 1


class Job:
    """Call `poll` until it returns the clip, or `wait`. `stage` and `progress` say how it goes.

    `python` runs the sampler if none is running. `download` lets it fetch CLIP if it has none.
    """

    def __init__(self, request: Request, *, python: str = "", download: bool = True) -> None:
        self.stage, self.progress = "Starting the sampler", 0.0
        self._params = asdict(request) | {"download": download}
        self._python = python
        self._socket: socket.socket | None = None
        self._received = bytearray()
        self._process: subprocess.Popen[bytes] | None = None
        self._tried: set[Address] = set()
        self._began = self._launched = self._sent = time.monotonic()
        self._acknowledged = self._cancelled = False

    def poll(self) -> Motion | None:
        if self._cancelled:
            raise CancelledError("The request was cancelled.")
        try:
            if self._socket is None:
                self._connect()
            return self._read(self._socket) if self._socket else None
        except BaseException:
            self._close()
            raise

    def wait(self, on_stage: Callable[[str], None] = lambda _: None) -> Motion:
        told = ""
        try:
            while (motion := self.poll()) is None:
                if told != self.stage:
                    on_stage(told := self.stage)
                if self._socket:
                    select.select([self._socket], [], [], 0.1)
                else:
                    time.sleep(0.02)
        finally:
            self._close()
        return motion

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
        self._socket = socket.create_connection((protocol.HOST, address.port), timeout=1)
        params = self._params | {"token": address.token}
        self._socket.sendall(protocol.to_line(id=1, method="generate", params=params))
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
            self._process, self._launched = launcher.launch(self._python), now

    def _read(self, connection: socket.socket) -> Motion | None:
        try:
            while chunk := connection.recv(1 << 20):
                self._received += chunk
                if b"\n" in chunk and (motion := self._take_messages()):
                    self._close()
                    return motion
        except BlockingIOError:
            if self._acknowledged or time.monotonic() - self._sent < _SECONDS_TO_ACKNOWLEDGE:
                return None
        except (OSError, ValueError):
            pass
        if self._acknowledged:
            raise SamplerError(f"The sampler stopped midway. Try again. {launcher.last_words()}")
        self._close()
        return None

    def _take_messages(self) -> Motion | None:
        *lines, self._received = self._received.split(b"\n")
        for line in lines:
            message = protocol.from_line(bytes(line))
            if "error" in message:
                if message["error"]["code"] == protocol.REFUSED:
                    raise ConnectionRefusedError
                raise protocol.error_from_wire(message["error"])
            if "result" in message:
                return protocol.motion_from_wire(message["result"])
            self._acknowledged = True
            self.stage, self.progress = message["params"]["stage"], message["params"]["share"]
        return None

    def _close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._received.clear()
