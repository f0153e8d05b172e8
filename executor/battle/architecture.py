"""The battle network, written once for numpy and for torch.

Each action has a row of features, and rows of a kind share their weights. So the network cannot learn
anything about a move's or a member's place, only about what it would do.
"""

from collections.abc import Mapping
from typing import Any

from ...envs.battle.effect_features import SCENE_EFFECTS
from ...envs.battle.observation import (
    EFFECT_WIDTHS,
    EFFECTS_VERSION,
    FULL_SIZE,
    OBSERVATION_VERSION,
    ROWS,
    SCENE,
    SIZE,
)
from ..training.policy_file import PolicyFormat

WIDTH, SUMMARY, SCORER = 64, 128, 48  # the sizes of a row's embedding, the pooled state and the last layer

# The tensors of a policy file. `judge` and `verdict` are the last hidden layer's inputs from an action's row
# and from the summary.
SHAPES: dict[str, tuple[int, ...]] = {
    "scene_weight": (SCENE + SCENE_EFFECTS, WIDTH),
    "scene_bias": (WIDTH,),
    **{f"{kind}_weight": (width + EFFECT_WIDTHS[kind], WIDTH) for kind, (_, width) in ROWS.items()},
    **{f"{kind}_setting_weight": (WIDTH, WIDTH) for kind in ROWS},
    # The other actions are not alike, so each has a bias of its own.
    **{f"{kind}_bias": (count if kind == "other" else 1, WIDTH) for kind, (count, _) in ROWS.items()},
    "summary_weight": ((2 + len(ROWS)) * WIDTH, SUMMARY),
    "summary_bias": (SUMMARY,),
    **{f"{kind}_judge_weight": (WIDTH, SCORER) for kind in ROWS},
    "verdict_weight": (SUMMARY, SCORER),
    "verdict_bias": (SCORER,),
    "logit_weight": (SCORER, 1),
}
# How many of the last rows of each input layer read the effects.
EFFECT_ROWS = {"scene_weight": SCENE_EFFECTS} | {
    f"{kind}_weight": rows for kind, rows in EFFECT_WIDTHS.items()
}
FORM = PolicyFormat(
    "tallgrass.battle",
    "battle",
    EFFECTS_VERSION,
    SHAPES,
    added_rows={OBSERVATION_VERSION: EFFECT_ROWS},
)


def forward(library: Any, weights: Mapping[str, Any], observations: Any) -> tuple[Any, Any]:
    """Each action's logit, unmasked, and a summary for the critic. `library` is numpy or torch."""
    relu = getattr(library, "relu", lambda values: values.clip(min=0))
    if observations.shape[1] == SIZE:  # without the effects, as in a dataset
        observations = library.concatenate([observations, 0 * observations[:, : FULL_SIZE - SIZE]], 1)
    start, effects, hidden = SCENE, SIZE + SCENE_EFFECTS, {}
    scene = library.concatenate([observations[:, :SCENE], observations[:, SIZE:effects]], 1)
    scene = relu(scene @ weights["scene_weight"] + weights["scene_bias"])
    for kind, (count, width) in ROWS.items():
        rows = observations[:, start : start + count * width].reshape(-1, count, width)
        more = observations[:, effects : (effects := effects + count * EFFECT_WIDTHS[kind])]
        rows = library.concatenate([rows, more.reshape(len(rows), count, -1)], 2)
        setting = (scene @ weights[f"{kind}_setting_weight"])[:, None] + weights[f"{kind}_bias"]
        # A row's first feature says whether it is there at all.
        hidden[kind] = relu(rows @ weights[f"{kind}_weight"] + setting) * rows[..., :1]
        start += count * width
    pooled = [scene, hidden["member"].sum(1) / 3, *(library.amax(rows, 1) for rows in hidden.values())]
    summary = relu(library.concatenate(pooled, 1) @ weights["summary_weight"] + weights["summary_bias"])
    from_rows = library.concatenate(
        [rows @ weights[f"{kind}_judge_weight"] for kind, rows in hidden.items()], 1
    )
    from_summary = summary @ weights["verdict_weight"] + weights["verdict_bias"]
    return (relu(from_rows + from_summary[:, None]) @ weights["logit_weight"])[..., 0], summary
