"""The environment that a dataset's metadata names is the one that its runs played, or none."""

import hashlib
import shutil
from pathlib import Path

import gymnasium
import minari
import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.battle.nuzlocke import NuzlockeBattleEnv
from tallgrass.experiments import environments
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.demonstrations.dataset import build_dataset
from tallgrass.games.banks import BANK, address_of
from tallgrass.games.red.addresses import RED
from tallgrass.games.red.symbols import NAMES


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds `data` in an empty folder, and gives the battles and the walks. No run is held out."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "data"))

    def run(*folders, **options):
        report = build_dataset([Path(one) for one in folders], Path("data"), test_share=0, **options)
        return [minari.load_dataset(name) for name in report.datasets]

    return run


@pytest.fixture
def staged(monkeypatch):
    """The cartridges that environments have put on the emulator."""
    session, cartridges = environments.EmulatorSession, []

    def spy(cartridge, *rest):
        cartridges.append(cartridge)
        return session(cartridge, *rest)

    monkeypatch.setattr(environments, "EmulatorSession", spy)
    return cartridges


def walk_through(folder, max_frames=7000, **settings):
    play(Settings(planner="walkthrough", latency=0, max_frames=max_frames, **settings), Path(folder))
    return folder


def image_of(run):
    return (run / "cartridge.gb").read_bytes()


def test_one_world_is_recovered_and_no_other_stands_in(build, runs, staged):
    battles, walks = build(runs / "2")
    for loaded, options in ((battles, {}), (walks, {"until": "starter"})):
        with loaded.recover_environment(**options) as env:
            assert env.reset(seed=0)[0] in loaded.observation_space
    assert [one.image for one in staged] == [image_of(runs / "2")] * 2
    assert battles.env_spec.kwargs["world"] == 2 and gymnasium.spec("Battle-v0").kwargs == {}
    with pytest.raises(BadInput, match="World 1 of Meadow has SHA-1"):
        battles.recover_environment(world=1)
    battles.recover_environment(world=1, sha1=None).close()


def test_several_worlds_name_no_environment_and_list_their_sources(build, runs, staged):
    battles, walks = build(runs / "1", runs / "2")
    hashes = [hashlib.sha1(image_of(runs / name)).hexdigest() for name in "12"]
    for loaded in (battles, walks):
        with pytest.raises(ValueError, match="cannot be recovered"):
            loaded.recover_environment()
        sources = loaded.storage.metadata["sources"]
        assert [(one["game"], one["cartridge_sha1"]) for one in sources] == [("Meadow", h) for h in hashes]
    metadata, notes = battles.storage.metadata, next(battles.storage.get_episode_metadata([0]))
    (source,) = (one for one in metadata["sources"] if one["run"] == notes["run"])
    gymnasium.make(metadata["env_id"], **source["env_kwargs"]).close()
    assert staged[0].sha1 == hashes[0]


def test_the_world_of_an_import_is_not_taken_from_its_seed(build, runs, staged, tallgrass):
    shutil.copytree(runs / "2", "original")
    assert tallgrass("record", "--import", "original/inputs.csv", "--out", "imported")[0] == 0
    battles, _ = build("imported")
    for folder in ("original", "imported"):
        shutil.rmtree(folder)
    battles.recover_environment().close()
    assert staged[0].image == image_of(runs / "2")


def test_one_world_from_a_file_and_from_its_seed_is_one_environment(build, runs):
    battles, _ = build(walk_through("file", 6000, cartridge=runs / "2/cartridge.gb"), runs / "2")
    assert len(battles.storage.metadata["sources"]) == 2 and battles.env_spec.kwargs["world"] == 2


def test_nuzlocke_rules_and_clauses_are_recovered(build):
    battles, walks = build(walk_through("run", seed=2, rules="nuzlocke", clauses="no-items"))
    with battles.recover_environment() as env:
        assert isinstance(env.unwrapped, NuzlockeBattleEnv) and env.spec.kwargs["clauses"] == "no-items"
    with battles.recover_environment(rules="normal", clauses="first-ball,duplicates") as env:
        assert not isinstance(env.unwrapped, NuzlockeBattleEnv)
    walks.recover_environment(until="starter").close()


@pytest.mark.parametrize("other", [{}, {"rules": "nuzlocke", "clauses": "none"}])
def test_other_rules_or_clauses_leave_only_the_walks_an_environment(build, other):
    first = walk_through("first", seed=2, rules="nuzlocke")
    battles, walks = build(first, walk_through("second", 6000, seed=2, **other))
    assert battles.env_spec is None and walks.env_spec.kwargs["world"] == 2


def test_red_is_recovered_from_where_it_was_found_and_never_copied(build, red_image, staged, runs):
    Path("red.gb").write_bytes(red_image)
    walk_through("run", 16_000, cartridge=Path("red.gb"))
    moved = Path("red.gb").rename("moved.gb")
    battles, _ = build("run", cartridge=moved)
    (source,), sha1 = battles.storage.metadata["sources"], hashlib.sha1(red_image).hexdigest()
    assert "Red" in source["game"] and source["cartridge_sha1"] == sha1
    assert not list(Path("data").glob("*.gb"))
    assert battles.env_spec.kwargs["cartridge"] == str(moved.absolute())
    with battles.recover_environment() as env:
        assert env.reset(seed=0)[0] in battles.observation_space
    moved.rename("again.gb")
    with pytest.raises(BadInput, match=f"no cartridge at .*{sha1}"):
        battles.recover_environment()
    moved.write_bytes(image_of(runs / "0"))
    with pytest.raises(BadInput, match="has SHA-1"):
        battles.recover_environment()
    battles.recover_environment(cartridge="again.gb").close()
    assert [one.image for one in staged] == [red_image] * 2


def test_a_hack_is_recovered_with_its_symbols(build, red_image, staged):
    image, lines = bytearray(red_image), []
    image[RED.BaseStats + 1] = 200
    for name in NAMES:
        at = getattr(RED, name)
        bank, address = (at // BANK, address_of(at)) if name[0].isupper() else (0, at)
        lines.append(f"{bank:02x}:{address:04x} {name.replace('_right', '.right')}\n")
    Path("hack.gb").write_bytes(image)
    Path("build.sym").write_text("".join(lines))
    battles, _ = build(walk_through("run", 16_000, cartridge=Path("hack.gb"), symbols=Path("build.sym")))
    Path("build.sym").unlink()
    shutil.rmtree("run")
    battles.recover_environment().close()
    assert staged[0].image == image and staged[0].symbols.decode() == "".join(lines)
