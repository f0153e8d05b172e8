"""`tallgrass quiz`: scoring a planner on saved decisions with known right answers, without playing."""

import asyncio
import inspect
import random
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import chain, zip_longest
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from ...planner.base import Decision, NoDecision, Plan
from ...planner.config import PlannerOptions
from ...planner.llm.config import ModelConfig, is_served
from ...planner.llm.errors import BadReply
from ...planner.options.listing import menu
from ...planner.registry import PlannerFactory
from .intervals import rate
from .quiz_questions import QuestionKind, QuizQuestion


class QuizScore(BaseModel):
    """The accuracy on a set of questions."""

    questions: int
    accuracy: float
    interval: tuple[float, float]  # Wilson's, 95%
    chance: float  # what a uniform pick from the menu would score


class QuizResult(QuizScore):
    """The report. The inherited fields cover all questions; `kinds` splits them by kind."""

    format_version: Literal[1] = 1
    planner: str
    kinds: dict[str, QuizScore]
    unanswered: int  # they count as wrong: no fallback helps here
    median_options: float
    median_seconds: float  # for a question, retries included
    model_calls: int
    mean_prompt_tokens: float | None
    model_cost: float | None  # US dollars
    model: ModelConfig | None


class _Answer(NamedTuple):
    kind: QuestionKind
    right: bool
    answered: bool
    chance: float
    options: int
    seconds: float


def take_quiz(
    questions: Sequence[QuizQuestion],
    options: PlannerOptions,
    limit: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> QuizResult:
    """Asks a planner the questions and scores it. With a `limit`, the seed picks them evenly from each kind.

    A lasting fault of a model's server raises ServerError, since it says nothing about the model.
    """
    factory, answers = PlannerFactory(options.model_copy(update={"interface": "menu"})), list[_Answer]()
    factory.models.client(options.planner)
    factory.models.check()
    shuffled = random.Random(options.seed).sample(questions, len(questions))
    by_kind = ([one for one in shuffled if one.kind == kind] for kind in get_args(QuestionKind))
    asked = [one for one in chain.from_iterable(zip_longest(*by_kind)) if one][:limit]
    for number, question in enumerate(asked):
        answers.append(_ask(question, factory, options.planner, options.seed * len(questions) + number))
        on_progress(len(answers), len(asked))
    usage, kinds = factory.models.tracker.usage, sorted({answer.kind for answer in answers})
    return QuizResult(
        **_score(answers).model_dump(),
        planner=options.planner,
        kinds={kind: _score([one for one in answers if one.kind == kind]) for kind in kinds},
        unanswered=sum(not answer.answered for answer in answers),
        median_options=statistics.median(answer.options for answer in answers),
        median_seconds=statistics.median(answer.seconds for answer in answers),
        model_calls=usage.calls,
        mean_prompt_tokens=usage.prompt_tokens / usage.calls if usage.tokens else None,
        model_cost=usage.cost,
        model=options.config(options.planner) if is_served(options.planner) else None,
    )


def _ask(question: QuizQuestion, factory: PlannerFactory, spec: str, seed: int) -> _Answer:
    briefing, situation = question.posed(seed)
    planner, started = factory.create(spec, briefing), time.perf_counter()
    try:
        decision = planner.decide(situation)
        if inspect.isawaitable(decision):
            decision = asyncio.run(_awaited(decision))
    except (NoDecision, BadReply):
        decision = None
    seconds = time.perf_counter() - started
    offered = [option.subgoal.key in question.right for option in menu(briefing, situation).values()]
    right = isinstance(decision, Decision) and decision.subgoal.key in question.right
    return _Answer(
        question.kind, right, decision is not None, statistics.fmean(offered), len(offered), seconds
    )


async def _awaited(answer: Awaitable[Decision | Plan | None]) -> Decision | Plan | None:
    return await answer


def _score(answers: Sequence[_Answer]) -> QuizScore:
    found = rate([answer.right for answer in answers])
    chance = statistics.fmean(answer.chance for answer in answers)
    return QuizScore(
        questions=len(answers), accuracy=found.success_rate, interval=found.interval, chance=chance
    )
