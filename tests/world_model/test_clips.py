import shutil

import numpy as np
import pytest
from PIL import Image
from tallgrass.bridge.geography import Position
from tallgrass.bridge.io.errors import BadInput
from tallgrass.envs.frames import HEIGHT, WHITE, WIDTH, to_frame
from tallgrass.envs.start_state_cache import in_split
from tallgrass.experiments.world_model import collecting
from tallgrass.world_model.data.dataset import INDEX, ClipDataset, ClipIndex, write_part
from tallgrass.world_model.data.kinds import Button, OutcomeKind
from tallgrass.world_model.data.stepping import LabelledStill
from tallgrass.world_model.evaluation.reader import EXPECTED, SCORED, ScreenChange, read_change

SEEN, UNSEEN = (next(name for name in "abcdefgh" if in_split(name, split)) for split in ("train", "test"))


def stored(folder, plan, buttons, areas):
    stills = np.random.default_rng(0).integers(WHITE + 1, size=(len(buttons), HEIGHT, WIDTH), dtype=np.uint8)
    moments = (
        LabelledStill(still, button, OutcomeKind.UP, Position(area, 0, 0))
        for still, button, area in zip(stills, buttons, areas, strict=True)
    )
    write_part(folder, "only", moments, None)
    (folder / INDEX).write_text(
        ClipIndex(plan=plan, parts=["only"], complete=True).model_dump_json(), "utf-8-sig"
    )
    return ClipDataset(folder), stills


def test_stills_come_back_exactly_and_a_past_never_crosses_into_another_clip(tmp_path, clips):
    buttons = [Button.NONE, Button.UP, Button.A, Button.NONE, Button.LEFT, Button.B]
    dataset, stills = stored(tmp_path, clips.plan, buttons, [SEEN] * 6)
    assert dataset.transitions(held_out=False).tolist() == [1, 2, 4, 5]
    past = dataset.context(np.array([5]))
    assert (past.stills[0] == stills[[3, 3, 3, 4]]).all()
    assert past.buttons[0].tolist() == [Button.NONE] * 3 + [Button.LEFT]


def test_training_sees_no_still_of_a_held_out_map(tmp_path, clips):
    areas = [SEEN, SEEN, UNSEEN, UNSEEN, *[SEEN] * 5]
    dataset, _ = stored(tmp_path, clips.plan, [Button.NONE, *[Button.UP] * 8], areas)
    assert dataset.transitions(held_out=False).tolist() == [1, 8]
    assert dataset.transitions(held_out=True).tolist() == [3, 4]


def test_no_seed_picks_a_training_world():
    plan = collecting.plan_collection(None, (1 << 32) - 1, 2, 2, 0, "starter")
    assert max(plan.held_out_worlds) < 1 << 32 <= min(plan.training_worlds)


def test_a_colour_screen_becomes_grey():
    assert np.unique(to_frame(Image.new("RGB", (160, 144), (0, 255, 0)))).tolist() == [9]


def test_noisy_play_meets_every_scored_kind_and_the_reader_names_them_from_the_stills(clips):
    rows = np.concatenate([clips.transitions(False), clips.transitions(True)])
    for kind in SCORED:
        assert len(these := rows[clips.kinds[rows] == kind]) >= 10
        assert (read_change(clips.stills(these - 1), clips.stills(these)) == EXPECTED[kind]).mean() > 0.95, (
            kind
        )


def test_the_reader_takes_no_flat_still_for_a_new_scene_and_no_white_patch_for_text(clips):
    before = clips.stills(clips.transitions(True)[:20])
    assert (read_change(before, np.full_like(before, 7)) == ScreenChange.BLANK).all()
    after = before.copy()
    after[:, 48:] = WHITE
    assert ScreenChange.TEXT not in read_change(before, after)


def test_the_reader_sees_through_rippling_water():
    tile = np.random.default_rng(0).integers(WHITE + 1, size=(4, 4), dtype=np.uint8)
    before, after = (np.tile(np.roll(tile, ripple, 1), (1, 18, 20)) for ripple in (0, 1))
    before[:, :, 32:40], after[:, :, 24:32] = WHITE, WHITE
    assert read_change(before, after).tolist() == [ScreenChange.RIGHT]


def test_a_stopped_collection_goes_on_to_the_same_files(tmp_path, clips):
    folder = shutil.copytree(clips.folder, tmp_path / "clips")
    index = ClipIndex.model_validate_json((folder / INDEX).read_text())
    lost, index.complete = f"{index.parts.pop()}.stills", False
    (folder / INDEX).write_text(index.model_dump_json())
    (folder / lost).unlink()
    with pytest.raises(BadInput, match="unfinished"):
        ClipDataset(folder)
    with pytest.raises(BadInput, match="other options"):
        collecting.collect(None, clips.plan.model_copy(update={"steps": 1}), folder, lambda *_: None)
    collecting.collect(None, clips.plan, folder, lambda *_: None)
    assert (folder / lost).read_bytes() == (clips.folder / lost).read_bytes()


@pytest.mark.parametrize(
    ("pattern", "spoil", "cause"),
    [
        ("*.stills", lambda data: data[:-1], "missing or damaged"),
        ("*.stills", lambda data: data[::-1], "stills file .* is damaged"),
        ("*.npy", lambda data: data[:200], "missing or damaged"),
        ("*.npy", lambda data: b"", "missing or damaged"),
        (INDEX, lambda data: data.replace(b'"format_version": 1', b'"format_version": 2'), "another version"),
    ],
)
def test_damage_is_refused(tmp_path, clips, pattern, spoil, cause):
    for path in shutil.copytree(clips.folder, tmp_path / "clips").glob(pattern):
        path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(BadInput, match=cause):
        ClipDataset(tmp_path / "clips").stills(np.array([0]))


def test_a_folder_of_other_things_is_left_alone(tmp_path, world_model):
    (tmp_path / "thesis.txt").touch()
    with pytest.raises(BadInput, match="is not empty"):
        world_model("collect", "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_cartridge_is_split_by_map_and_needs_its_own_model(tmp_path, red_image, world_model):
    (cartridge := tmp_path / "red.gb").write_bytes(red_image)
    world_model("collect", cartridge, "--until", "starter", "--steps", 300, "--out", tmp_path / "clips")
    dataset = ClipDataset(tmp_path / "clips")
    seen, unseen = (set(dataset.table["area"][dataset.transitions(side) - 1]) for side in (False, True))
    assert seen and unseen and seen.isdisjoint(unseen)
    with pytest.raises(BadInput, match="The model is of Meadow"):
        world_model("play", cartridge)
