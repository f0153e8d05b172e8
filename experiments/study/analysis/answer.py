"""A study's result in a sentence or two: which arm is better, by how much, and how surely."""

from collections.abc import Sequence

from ..design import Study
from .comparison import FEWEST_SEEDS, ArmResult, Contrast


def answer(study: Study, arms: Sequence[ArmResult], goal: str) -> str:
    """It calls an arm better only where the verdict does."""
    base, *others = arms
    values = ", ".join(f"{key}={study.arms[0].value(key) or 'none'}" for key in study.vary)
    named = base.label if base.label != "base" else values if len(study.vary) == 1 else ""
    the_base = f"the base ({named})" if named else "the base"
    if not others:
        return f"There is one arm, which reached {goal} in {base.reached} of {base.runs} runs."
    judged = [(arm, one) for arm in others if (one := arm.against_base) and one.is_judged]
    if not judged:
        why = next(
            (arm.no_verdict for arm in arms if arm.no_verdict), "a cap on calls or tokens ended runs too soon"
        )
        return f"No arm can be called better, since {why}."
    judged.sort(key=lambda pair: pair[1].frames.value)
    faster = [pair for pair in judged if pair[1].distinct and pair[1].frames.value < 0]
    slower = [pair for pair in judged if pair[1].distinct and pair[1].frames.value > 0]
    if faster:
        arm, contrast = faster[0]
        lead = f"{arm.label} is better than {the_base}: it {_gap(arm, base, contrast, goal)}."
    elif slower:
        arm, contrast = slower[-1]
        lead = f"{the_base[0].upper()}{the_base[1:]} is better than {arm.label}, which "
        lead += f"{_gap(arm, base, contrast, goal)}."
    elif not any(arm.reached for arm in arms):
        return f"No arm can be called better, since no run reached {goal} within its budget."
    else:
        arm, contrast = max(judged, key=lambda pair: abs(pair[1].frames.value))
        lead = f"The data cannot tell {'any arm' if others[1:] else arm.label} from {the_base}"
        if contrast.frames.value:
            lead += f": {arm.label} {_gap(arm, base, contrast, goal)}, which may be chance"
        return f"{lead}." + f" A verdict takes at least {FEWEST_SEEDS} seeds." * (
            contrast.samples < FEWEST_SEEDS
        )
    if not others[1:]:
        return lead
    counts = {
        "faster than the base": len(faster),
        "slower than the base": len(slower),
        "with no clear difference": len(judged) - len(faster) - len(slower),
        "without a verdict": len(others) - len(judged),
    }
    tally = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return f"{lead} That is the largest {'gain' if faster else 'loss'} among {len(others)} arms: {tally}."


def _gap(arm: ArmResult, base: ArmResult, contrast: Contrast, goal: str) -> str:
    value, is_sooner = contrast.frames.value, contrast.frames.value < 0
    low, high = sorted(-bound if is_sooner else bound for bound in contrast.frames.interval)
    share = f" ({abs(value) / base.mean_frames:.0%})" if base.mean_frames else ""
    sureness = (
        f"95% interval {low:z,.0f} to {high:z,.0f}; p = {contrast.p_value:.2g}; {contrast.samples} seeds"
    )
    frames, sureness = f"{abs(value):,.0f} frames{share}", sureness.replace("-", "−")
    if arm.reached == arm.runs and base.reached == base.runs:
        return f"reaches {goal} {frames} {'sooner' if is_sooner else 'later'} on average ({sureness})"
    return (
        f"reached {goal} in {arm.reached} of {arm.runs} runs, against the base's {base.reached}, and took "
        f"{frames} {'less' if is_sooner else 'more'} on average if a miss counts as the budget ({sureness})"
    )
