"""The loss on one menu, and the accuracy on many."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from statistics import fmean

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ...planner.local.scorers import HeadScorer
from ...planner.scripted.hints import rank
from .examples import Example

ALIKE = 2  # options of one cost that an update reads; more would teach nothing new
CLEAR_GAP = 60  # between the costs of two options whose order is taught


def menu_loss(scorer: HeadScorer, example: Example, rng: Random) -> Tensor:
    """The negative log of the chance of any right option and, with costs, a logistic loss on each pair.

    The order of the wrong options says what to do on a menu that lacks the right one.
    """
    places = _informative(example, rng)
    lines = tuple(example.prompt.lines[place] for place in places)
    logits = scorer(example.prompt._replace(lines=lines)).logits
    is_best = torch.tensor([place in example.best for place in places], device=logits.device)
    loss = logits.logsumexp(0) - logits[is_best].logsumexp(0)
    if example.costs is None:
        return loss
    costs = torch.tensor([example.costs[place] for place in places], device=logits.device)
    is_better = costs[:, None] + CLEAR_GAP < costs
    return loss + softplus(logits - logits[:, None])[is_better].sum() / is_better.sum().clamp(min=1)


def _informative(example: Example, rng: Random) -> list[int]:
    places = list(range(len(example.prompt.lines)))
    if example.costs is None:
        return places
    rng.shuffle(places)
    seen, kept = Counter[tuple[bool, float]](), list[int]()
    for place in places:
        seen[group := (place in example.best, example.costs[place] // CLEAR_GAP)] += 1
        kept += [place] * (seen[group] <= ALIKE)
    return kept


@torch.inference_mode()
def top_choice(scorer: HeadScorer, example: Example) -> int:
    return int(scorer(example.prompt).logits.argmax())


def chance_accuracy(examples: Sequence[Example]) -> float:
    """What a uniform pick gets right."""
    return fmean(len(one.best) / len(one.prompt.lines) for one in examples)


def hints_accuracy(examples: Sequence[Example]) -> float:
    """What the `hints` planner gets right, which reads only the tags."""

    def share(example: Example) -> float:
        ranks = [rank(line.partition(" (")[2]) for line in example.prompt.lines]
        return fmean(place in example.best for place, one in enumerate(ranks) if one == min(ranks))

    return fmean(map(share, examples))
