"""Datasets on disk: a Minari root with a dataset for each policy and split."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage
from minari.serialization import serialize_space

from ...bridge.io.errors import BadInput
from ...envs.battle import observation as fighting
from ...envs.battle.actions import ACTIONS
from ...envs.navigation import observation as walking
from ...executor.training.demonstrations import FLAT_OBSERVATION, Demonstration, Transitions

FORMAT_VERSION = 1
INDEX, SPLITS = "dataset.json", ("train", "test")
_ARRAYS = ("masks", "actions", "rewards", "forced")


@dataclass(frozen=True)
class _Kind:
    """The environment and the spaces of one policy's datasets."""

    environment: str
    observation_version: int
    observations: gymnasium.Space[Any]
    actions: gymnasium.spaces.Discrete[Any]
    takes_rules: bool = False

    @property
    def versions(self) -> dict[str, int]:
        return {"tallgrass_format_version": FORMAT_VERSION, "observation_version": self.observation_version}


KINDS = {
    "battle": _Kind(
        "Battle-v0",
        fighting.OBSERVATION_VERSION,
        fighting.observation_space(),
        gymnasium.spaces.Discrete(ACTIONS),
        takes_rules=True,
    ),
    "navigate": _Kind(
        "Navigate-v0",
        walking.OBSERVATION_VERSION,
        walking.observation_space(),
        gymnasium.spaces.Discrete(walking.ACTIONS),
    ),
}


@dataclass(frozen=True)
class Source:
    """What one run played: an entry of `sources` in a dataset's metadata."""

    run: str
    game: str
    cartridge_sha1: str
    rules: str
    clauses: str | None  # None under normal rules
    env_kwargs: dict[str, Any]  # with which `gym.make` loads its cartridge


def dataset_id(policy: str, split: str) -> str:
    return f"{policy}-{split}-v0"


def _env_kwargs(kind: _Kind, source: Source) -> dict[str, Any]:
    """The arguments of `gym.make` for this kind of environment on what the run played."""
    # A run meets held-out areas and trainers too, whichever split it is in.
    kwargs = source.env_kwargs | {"sha1": source.cartridge_sha1, "split": "all"}
    if kind.takes_rules and source.clauses:
        kwargs |= {"rules": source.rules, "clauses": source.clauses}
    return kwargs


def write_dataset(
    root: Path, policy: str, split: str, sources: Sequence[Source], batches: Iterable[Sequence[Demonstration]]
) -> None:
    """Writes one Minari dataset. It has an `env_spec` only if one environment fits all of its runs."""
    kind, path = KINDS[policy], root / dataset_id(policy, split) / "data"
    path.parent.mkdir()
    sources = [replace(source, env_kwargs=_env_kwargs(kind, source)) for source in sources]
    kwargs, games = sources[0].env_kwargs, ", ".join(sorted({source.game for source in sources}))
    agreed = all(source.env_kwargs == kwargs for source in sources)
    spec = replace(gymnasium.spec(kind.environment), kwargs=kwargs) if agreed else None
    storage = MinariStorage.new(path.absolute(), kind.observations, kind.actions, spec, jpeg_encoding=False)
    players = set()
    for episodes in batches:
        first = storage.total_episodes
        storage.update_episodes(map(_buffer, episodes))
        storage.update_episode_metadata(
            [dict(one.notes) for one in episodes], range(first, first + len(episodes))
        )
        players |= {one.notes["player"] for one in episodes}
    storage.update_metadata(
        {
            "dataset_id": dataset_id(policy, split),
            "minari_version": minari.__version__,
            "algorithm_name": ", ".join(sorted(players)),
            "description": f"Replayed from input logs of {games}, with goals labelled in hindsight.",
            "env_id": kind.environment,
            "sources": [asdict(source) for source in sources],
            "reward_rules": "normal",  # of rewards and masks, whatever the runs' rules
            **kind.versions,
        }
    )


def _buffer(episode: Demonstration) -> EpisodeBuffer:
    last = np.arange(len(episode.actions)) == len(episode.actions) - 1
    fields: dict[str, Any] = {
        "observations": episode.observations.get(FLAT_OBSERVATION, episode.observations),
        "actions": episode.actions,
        "rewards": episode.rewards,
        "terminations": last & episode.terminated,
        "truncations": last & (not episode.terminated),
        "infos": {"action_mask": episode.masks, "forced": np.append(episode.forced, False)},
    }
    return EpisodeBuffer(**fields)


def read_dataset(root: Path, policy: str, split: str) -> Iterator[Demonstration]:
    """The episodes of one policy and split. Nothing if there is no such dataset."""
    kind, path = KINDS[policy], root / dataset_id(policy, split) / "data"
    if not path.exists():
        return
    spaces = {"observation_space": kind.observations, "action_space": kind.actions}
    # Given no spaces, Minari would import whatever environment the file names.
    wanted = kind.versions | {name: serialize_space(space) for name, space in spaces.items()}
    try:
        metadata = MinariStorage.read_raw_metadata(path)
        if other := next((key for key in wanted if metadata.get(key) != wanted[key]), None):
            raise BadInput(
                f"{path.parent} has another {other.replace('_', ' ')} than this Tallgrass. "
                "Make it again from its runs with `tallgrass dataset`."
            )
        dataset = minari.MinariDataset(path)
        all_notes = list(dataset.storage.get_episode_metadata(range(len(dataset))))
        for one, notes in zip(dataset.iterate_episodes(), all_notes, strict=True):
            yield Demonstration(
                one.observations
                if isinstance(one.observations, dict)
                else {FLAT_OBSERVATION: one.observations},
                one.infos["action_mask"],
                one.actions,
                one.rewards,
                one.infos["forced"][:-1],
                bool(one.terminations[-1]),
                notes,
            )
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput(
            f"{path.parent} is damaged ({error}). Make it again with `tallgrass dataset`."
        ) from None


def pack(episodes: Sequence[Demonstration]) -> bytes:
    """Serialises one run's episodes as .npz, to keep until all runs are replayed. `unpack` reads them."""
    arrays: dict[str, Any] = {"index": json.dumps([[one.terminated, one.notes] for one in episodes])}
    arrays["lengths"] = [len(one.actions) for one in episodes]
    for name in episodes[0].observations if episodes else ():
        arrays[f"observations/{name}"] = np.concatenate([one.observations[name] for one in episodes])
    for name in _ARRAYS if episodes else ():
        arrays[name] = np.concatenate([getattr(one, name) for one in episodes])
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def unpack(path: Path) -> list[Demonstration]:
    with np.load(path) as file:
        arrays = dict(file)
    index, lengths = json.loads(str(arrays.pop("index"))), arrays.pop("lengths")
    parts = {
        name: np.split(array, np.cumsum(lengths + (len(array) > lengths.sum()))[:-1])
        for name, array in arrays.items()
    }
    return [
        Demonstration(
            {name.split("/")[1]: part[place] for name, part in parts.items() if "/" in name},
            **{name: parts[name][place] for name in _ARRAYS},
            terminated=terminated,
            notes=notes,
        )
        for place, (terminated, notes) in enumerate(index)
    ]


def read_splits(
    root: Path, policy: str, player: str | None = None
) -> tuple[dict[str, Transitions], list[str]]:
    """Each split's transitions, and the kinds of player in the train split.

    `player` keeps only the episodes with that kind of player, or that name.
    """
    if not (root / INDEX).is_file():
        raise BadInput(f"There is no dataset in {root}. Give the folder that `tallgrass dataset` wrote.")
    everyone = {split: list(read_dataset(root, policy, split)) for split in SPLITS}
    chosen = {
        split: [one for one in episodes if player in (None, one.notes["player"], one.notes["name"])]
        for split, episodes in everyone.items()
    }
    if not chosen["train"]:
        known = sorted({one.notes[key] for one in everyone["train"] for key in ("player", "name")} - {""})
        hint = f" by {player!r}. Its players are: {'; '.join(known)}" if known else ""
        raise BadInput(f"The train split in {root} has no {policy} episode{hint}.")
    splits = {split: Transitions(episodes) for split, episodes in chosen.items() if episodes}
    return splits, sorted({one.notes["player"] for one in chosen["train"]})
