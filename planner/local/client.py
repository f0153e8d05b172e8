"""A local model as a `Client`: it scores the menu on a thread of its own, and samples a choice."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from ...bridge.events import ModelCall
from ..config import Interface
from ..llm.backends.base import Request
from ..llm.errors import BadReply
from ..llm.transcript import request_fields
from ..llm.usage import UsageTracker
from .prompt import MenuPrompt

if TYPE_CHECKING:
    from .scorers import Scorer


class LocalClient:
    """Answers a request whose last message ends in a menu. A `temperature` replaces the request's."""

    interface: Interface = "menu"

    def __init__(
        self, label: str, scorer: "Scorer", tracker: UsageTracker, temperature: float | None = None
    ) -> None:
        self.label, self._scorer, self._tracker, self._temperature = label, scorer, tracker, temperature
        self._thread = ThreadPoolExecutor(1, "local model")  # a withdrawn pass cannot be stopped halfway

    def attempts(self, request: Request) -> int:
        return 1

    async def generate(self, request: Request) -> ModelCall:
        began = time.perf_counter()
        try:
            return await asyncio.wrap_future(self._thread.submit(self._call, request))
        except asyncio.CancelledError:
            seconds, asked = time.perf_counter() - began, request_fields(request)
            self._tracker.log(
                ModelCall(model=self.label, **asked, reply=None, error="cancelled", seconds=seconds)
            )
            raise

    def _call(self, request: Request) -> ModelCall:
        import torch

        began, commands = time.perf_counter(), request.schema["properties"]["choice"]["enum"]
        try:
            with torch.inference_mode():
                logits, tokens = self._scorer(MenuPrompt.parse(request.messages[-1]["content"]), commands)
        except ValueError as error:
            raise BadReply(f"{self.label} cannot score this menu: {error}.") from None
        if not logits.isfinite().all():
            raise BadReply(f"{self.label} gave scores that are no numbers. Its weights are damaged.")
        temperature = request.temperature if self._temperature is None else self._temperature
        noise = np.random.default_rng(request.seed).gumbel(size=len(commands))
        choice = commands[int((logits.cpu().numpy() + temperature * noise).argmax())]
        scores = {
            command: round(share, 4)
            for command, share in zip(commands, logits.softmax(0).tolist(), strict=True)
        }
        rival = max((command for command in commands if command != choice), key=scores.__getitem__)
        reason = f"Scored {scores[choice]:.0%}, against {scores[rival]:.0%} for {rival}."
        return ModelCall(
            model=self.label,
            settings={"temperature": temperature},
            **request_fields(request),
            reply=json.dumps({"choice": choice, "reason": reason}, ensure_ascii=False),
            scores=scores,
            seconds=time.perf_counter() - began,
            prompt_tokens=tokens,
            reply_tokens=0,
            cost=0.0,
        )
