"""The methods that the socket offers, for one call."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial

from ..core.errors import CancelledError
from ..core.prompt.plan import plan
from ..core.prompt.request import Request
from . import protocol
from .engine import GENERATING, Engine, Host, Report, batches
from .protocol import Message, Outcome, clips
from .worker import Worker

METHODS = ("plan", "generate", "generate_many", "status")
_SHORT_FRAMES = 1000
_WAITING = "Waiting for the sampler"


@dataclass
class Answering:
    """`tell` is given the stage and the share done, in the event loop's thread."""

    engine: Engine
    worker: Worker
    tell: Callable[[str, float], None]
    cancelled: threading.Event = field(default_factory=threading.Event)

    async def result(self, method: str, params: Message) -> object:
        given = (params.pop(name, getattr(Host, name)) for name in ("device", "models", "download"))
        device, models, download = given
        host = Host(str(device), str(models), bool(download))
        if method == "status":
            return await self._work(partial(self.engine.status, host), short=True)
        if method == "generate_many":
            requests = protocol.requests_from_wire(params.get("requests"))
            return list(map(protocol.outcome_to_wire, await self._generate(requests, host)))
        actions = plan(request := protocol.request_from_wire(params))
        if method == "plan":
            return list(map(asdict, actions))
        return protocol.motion_to_wire(*clips(await self._generate([request], host)))

    async def _generate(self, requests: list[Request], host: Host) -> list[Outcome]:
        frames = sum(each.frames for each in requests)
        short = frames <= _SHORT_FRAMES and not any(each.steps for each in requests)
        outcomes: dict[int, Outcome] = {}
        for batch in batches(requests):
            work = partial(self.engine.generate, [requests[number] for number in batch], host)
            done, share = len(outcomes) / len(requests), len(batch) / len(requests)
            made = await self._work(work, done, share, short=short)
            outcomes |= zip(batch, made, strict=True)
        return [outcomes[number] for number in range(len(requests))]

    async def _work[Result](
        self, work: Callable[[Report], Result], done: float = 0, share: float = 1, *, short: bool
    ) -> Result:
        """Run in the worker's thread, as this `share` of the call."""
        loop = asyncio.get_running_loop()

        def report(stage: str, part: float) -> None:
            if stage == GENERATING:
                self.worker.pause()
            if self.cancelled.is_set():
                raise CancelledError("The request was cancelled.")
            loop.call_soon_threadsafe(self.tell, stage, done + part * share)

        def begin() -> Result:
            report(_WAITING, 0)
            return work(report)

        self.tell(_WAITING, done)
        return await asyncio.wrap_future(self.worker.submit(begin, short=short))
