"""Measures how long the model stays true, on held-out clips.

The game's memory says what happened, and reader.py says what the model drew.
"""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from PIL.Image import Image

from ...bridge.io.errors import BadInput
from ...envs.frames import HEIGHT, WIDTH
from ..data.dataset import CONTEXT, ClipDataset, Rows
from ..data.kinds import OutcomeKind
from ..models.model import WorldModel
from ..scores import BreakingPoint, ContextScore, KindScore, RolloutScore, RoundTripScore, WorldModelReport
from .reader import EXPECTED, SCORED, ScreenChange, read_change
from .rollouts import Rollout, roll_out, squared_error, with_room_for
from .strips import strip, write_strips

HORIZONS = (1, 2, 3, 5, 10, 20)
KIND_HORIZONS = HORIZONS[1:-1]
INTERVALS = (1, 5, 10)
BROKEN_BELOW = 0.8  # accuracy
# Presses between the doors of a round trip. In the last span, the first place has left the context.
AWAY = (range(1, 2), range(2, CONTEXT), range(CONTEXT, 11))
MAX_READER_SAMPLES, TIMED_PREDICTIONS, STRIPS, STRIP_LENGTH = 2000, 30, 3, 10
STAGES = 5 + len(SCORED)
_EXPECTED = np.array([EXPECTED.get(kind, -1) for kind in OutcomeKind])


class WorldModelEvaluator:
    """Runs every test of `world-model evaluate`.

    `samples` is the number of rollouts for a kind and a horizon. Other tests take a multiple of it.
    """

    def __init__(
        self, model: WorldModel, dataset: ClipDataset, samples: int, seed: int, euler_steps: int
    ) -> None:
        self._model, self._dataset, self._samples, self._euler_steps = model, dataset, samples, euler_steps
        self._rng, self._rows = np.random.default_rng(seed), dataset.transitions(held_out=True)
        self._starts = self._some(with_room_for(dataset, self._rows, HORIZONS[-1]), 2 * samples)
        if not len(self._starts) or not np.isin(dataset.kinds[self._rows], SCORED).any():
            raise BadInput(f"{dataset.folder} has no held-out clip of {HORIZONS[-1]} presses. Collect more.")

    def evaluate(self, out: Path, on_progress: Callable[[int, int], None]) -> WorldModelReport:
        """Returns the report, and writes film strips into `out`."""
        stages = iter(range(1, STAGES + 1))

        def done() -> None:
            on_progress(next(stages), STAGES)

        picks = {kind: self._some(self._of(kind), 4 * self._samples) for kind in OutcomeKind}
        first = {kind: self._roll(rows, 1) for kind, rows in picks.items() if len(rows)}
        kinds = {kind: self._score(kind, rollout) for kind, rollout in first.items()}
        scored = [kind for kind in SCORED if kind in first]
        done()
        by_kind = {}
        for kind in SCORED:
            by_kind |= {kind: {1: first[kind]} | self._rollouts_by_horizon(kind)} if kind in first else {}
            done()
        free = self._roll(self._starts, HORIZONS[-1])
        write_strips(out / "rollouts.png", self._strips(free, np.arange(len(self._starts)), STRIP_LENGTH))
        done()
        corrections = {
            str(every): self._rollout_score(self._roll(self._starts, HORIZONS[-1], every))
            for every in INTERVALS
        }
        done()
        returns = self._round_trip_scores(out / "door-and-back.png")
        done()
        accuracy = fmean(kinds[kind].accuracy or 0 for kind in scored)
        one_still = ContextScore(
            outcome_accuracy=fmean(
                self._accuracy(self._roll(picks[kind], 1, one_still=True)) for kind in scored
            ),
            error=_errors(self._roll(self._starts, STRIP_LENGTH, one_still=True)),
        )
        done()
        return WorldModelReport(
            game=self._dataset.plan.game,
            held_out_worlds=self._dataset.plan.held_out_worlds,
            parameters=self._model.size,
            euler_steps=self._euler_steps,
            outcome_accuracy=accuracy,
            reader_accuracy=fmean(kinds[kind].reader_accuracy or 0 for kind in scored),
            missing_kinds=[kind.label for kind in SCORED if kind not in first],
            kinds={kind.label: score for kind, score in kinds.items()},
            rollouts=len(self._starts),
            error=_errors(free),
            copy_last_error=_by_horizon(squared_error(free.last_real, free.real)),
            unbroken=_by_horizon(np.logical_and.accumulate(self._right(free) | ~self._judged(free), 1)),
            accuracy_by_horizon={
                kind.label: {str(horizon): self._accuracy(rollout) for horizon, rollout in rollouts.items()}
                for kind, rollouts in by_kind.items()
            },
            breaks_first=self._first_break(by_kind, out / "breaks-first.png"),
            corrections=corrections | {"never": self._rollout_score(free)},
            door_and_back=returns,
            context={
                "1": one_still,
                str(CONTEXT): ContextScore(outcome_accuracy=accuracy, error=_errors(free)),
            },
            predictions_per_second=self._speed(),
            threads=torch.get_num_threads(),
        )

    def _of(self, kind: OutcomeKind) -> Rows:
        return self._rows[self._dataset.kinds[self._rows] == kind]

    def _some(self, rows: Rows, count: int) -> Rows:
        return self._rng.permutation(rows)[:count]

    def _roll(
        self, starts: Rows, length: int, interval: int | None = None, one_still: bool = False
    ) -> Rollout:
        return roll_out(
            self._model, self._dataset, starts, length, self._rng, interval, self._euler_steps, one_still
        )

    def _judged(self, rollout: Rollout) -> NDArray[np.bool_]:
        """For each step, whether its true kind is one that the reader can name."""
        return _EXPECTED[self._dataset.kinds[rollout.rows]] >= 0

    def _right(self, rollout: Rollout, steps: slice = slice(None)) -> NDArray[np.bool_]:
        """For each step, whether the reader sees the true kind in the predicted stills."""
        rows = rollout.rows[:, steps]
        pair = (stills[:, steps].reshape(-1, HEIGHT, WIDTH) for stills in (rollout.before, rollout.predicted))
        return read_change(*pair).reshape(rows.shape) == _EXPECTED[self._dataset.kinds[rows]]

    def _accuracy(self, rollout: Rollout) -> float:
        """The share of rollouts whose last press is right."""
        return float(self._right(rollout, slice(-1, None)).mean())

    def _score(self, kind: OutcomeKind, rollout: Rollout) -> KindScore:
        stills, rows = self._dataset.stills, self._some(self._of(kind), MAX_READER_SAMPLES)
        named = kind in EXPECTED
        return KindScore(
            count=len(rollout.rows),
            accuracy=self._accuracy(rollout) if named else None,
            reader_accuracy=(read_change(stills(rows - 1), stills(rows)) == EXPECTED[kind]).mean()
            if named
            else None,
            head_accuracy=(rollout.kinds == kind).mean(),
            error=float(squared_error(rollout.predicted, rollout.real).mean()),
            copy_last_error=float(squared_error(rollout.last_real, rollout.real).mean()),
        )

    def _rollouts_by_horizon(self, kind: OutcomeKind) -> dict[int, Rollout]:
        """For each horizon, rollouts whose last press is of this kind."""
        rollouts = {}
        for horizon in KIND_HORIZONS:
            starts = with_room_for(
                self._dataset, np.intersect1d(self._of(kind) - (horizon - 1), self._rows), horizon
            )
            if len(starts):
                rollouts[horizon] = self._roll(self._some(starts, self._samples), horizon)
        return rollouts

    def _first_break(
        self, by_kind: dict[OutcomeKind, dict[int, Rollout]], path: Path
    ) -> BreakingPoint | None:
        scores = [
            (horizon, self._accuracy(each), kind)
            for kind in by_kind
            for horizon, each in by_kind[kind].items()
        ]
        path.unlink(missing_ok=True)
        if not (broken := [score for score in scores if score[1] < BROKEN_BELOW]):
            return None
        horizon, accuracy, kind = min(broken)
        rollout = by_kind[kind][horizon]
        write_strips(path, self._strips(rollout, np.flatnonzero(~self._right(rollout)[:, -1]), horizon))
        return BreakingPoint(kind=kind.label, horizon=horizon, accuracy=accuracy)

    def _rollout_score(self, rollout: Rollout) -> RolloutScore:
        right = self._right(rollout)[self._judged(rollout)]
        return RolloutScore(
            error=float(squared_error(rollout.predicted, rollout.real).mean()),
            copy_last_error=float(squared_error(rollout.last_real, rollout.real).mean()),
            consequences_right=right.mean() if len(right) else None,
        )

    def _round_trip_scores(self, path: Path) -> dict[str, RoundTripScore]:
        going, away = round_trips(self._dataset, self._of(OutcomeKind.DOOR))
        returns, strips = {}, []
        for span in AWAY:
            chosen, figures = self._some(np.flatnonzero(np.isin(away, span)), self._samples), []
            for order, presses in enumerate(np.unique(away[chosen]).tolist()):
                starts = going[chosen[away[chosen] == presses]]
                trip, without_past = (self._roll(starts, presses + 1, one_still=one) for one in (False, True))
                back, errors = self._right(trip)[:, -1], squared_error(trip.predicted, trip.real)
                same = back & (read_change(trip.real[:, -1], trip.predicted[:, -1]) == ScreenChange.SAME)
                blind = squared_error(without_past.predicted, without_past.real)[:, -1]
                figures.append(np.column_stack([back, same, errors[:, 0], errors[:, -1], blind]))
                strips += [] if order else [strip(self._dataset, trip, 0)]
            if figures:
                means = zip(
                    list(RoundTripScore.model_fields)[1:],
                    np.concatenate(figures).mean(0).tolist(),
                    strict=True,
                )
                name = f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0])
                returns[name] = RoundTripScore(count=len(chosen), **dict(means))
        write_strips(path, strips)
        return returns

    def _strips(self, rollout: Rollout, which: Rows, length: int) -> list[Image]:
        cut = Rollout._make(part[:, :length] for part in rollout)
        return [strip(self._dataset, cut, each) for each in which[:STRIPS].tolist()]

    def _speed(self) -> float:
        """Predictions a second, one at a time as in play."""
        rows = self._starts[:1]
        context, buttons, began = (
            self._dataset.context(rows),
            self._dataset.buttons[rows],
            time.perf_counter(),
        )
        for _ in range(TIMED_PREDICTIONS):
            context = context.then(
                buttons, self._model.predict(context, buttons, self._rng, self._euler_steps).stills
            )
        return TIMED_PREDICTIONS / (time.perf_counter() - began)


def round_trips(dataset: ClipDataset, doors: Rows) -> tuple[Rows, Rows]:
    """Those of the doors after which the clip's next door leads back, and the presses between the two."""
    table, every = dataset.table, np.flatnonzero(dataset.kinds == OutcomeKind.DOOR)
    doors = doors[doors < every.max(initial=0)]
    back = every[every.searchsorted(doors, "right")]
    left, come = table[doors - 1], table[back]
    beside = abs(left["x"] - come["x"]) + abs(left["y"] - come["y"]) <= 2
    trips = (back < dataset.clip_end[doors]) & (left["area"] == come["area"]) & beside
    return doors[trips], (back - doors)[trips]


def _errors(rollout: Rollout) -> dict[str, float]:
    return _by_horizon(squared_error(rollout.predicted, rollout.real))


def _by_horizon(values: NDArray[np.float32] | NDArray[np.bool_]) -> dict[str, float]:
    return {
        str(horizon): float(values[:, horizon - 1].mean())
        for horizon in HORIZONS
        if horizon <= values.shape[1]
    }
