import json

import imageio_ffmpeg
import pytest
from PIL import Image, ImageSequence
from support.run_checks import events_of
from tallgrass.experiments.api import BadInput, Settings, Video, play, replay
from tallgrass.experiments.replay import captions, video


@pytest.fixture
def run(tmp_path, masher):
    play(Settings(executor="astar", max_frames=1200), tmp_path / "run")
    return tmp_path / "run"


def test_a_run_reproduces_until_its_log_is_changed(run):
    assert replay(run).reproduces
    (run / "inputs.csv").write_text("frame,buttons\n1200,\n")
    verdict = replay(run)
    assert (verdict.frames, verdict.reproduces) == (613, False)  # the first checksum
    (run / "checksums.csv").unlink()
    verdict = replay(run)
    assert (verdict.frames, verdict.reproduces) == (1200, False)


def test_a_killed_run_is_sent_to_resume(run):
    (run / "summary.json").unlink()
    with pytest.raises(BadInput, match="resume it"):
        replay(run)


def test_a_gif_shows_the_stretch_that_was_asked_for(run, tmp_path):
    path = tmp_path / "clip.GIF"
    assert replay(run, video=Video(path, from_frame=300, to_frame=900, speed=2)).reproduces
    with Image.open(path) as gif:
        assert gif.size == (320, 384)
        assert gif.n_frames > 3
        assert sum(picture.info["duration"] for picture in ImageSequence.Iterator(gif)) == 5000
    assert {entry.name for entry in tmp_path.iterdir()} == {"run", "clip.GIF"}


def test_an_mp4_decodes(run, tmp_path):
    assert replay(run, video=Video(tmp_path / "-é: a.mp4", speed=10, scale=1, captions=False)).reproduces
    details, *pictures = imageio_ffmpeg.read_frames(str(tmp_path / "-é: a.mp4"))
    assert (details["size"], len(pictures)) == ((160, 144), 40)
    assert pictures[0] != pictures[-1]


def test_the_first_picture_of_a_stretch_is_as_in_a_longer_one(tmp_path):
    run = tmp_path / "run"
    play(Settings(executor="astar", max_frames=1500), run)
    talk = events_of(run, "dialogue")[0]["frame"] - 12  # the text box is in the window layer

    def pictures(name, start):
        replay(run, video=Video(tmp_path / name, start, talk + 3, speed=1, scale=1, captions=False))
        with Image.open(tmp_path / name) as gif:
            return [picture.convert("RGB").tobytes() for picture in ImageSequence.Iterator(gif)]

    assert pictures("late.gif", talk) == pictures("early.gif", talk - 30)[-1:]


def test_captions_follow_the_subgoal(run, tmp_path):
    def chosen(frame, label, reason):
        event = {"event": "subgoal", "frame": frame, "label": label, "reason": reason, "chosen_by": "planner"}
        return json.dumps(event) + "\n"

    (run / "events.jsonl").write_text(chosen(300, "Go north", "é\n" * 900) + chosen(600, "Rest", ""))
    shown = captions.captions_at(run / "events.jsonl", range(299, 602, 1))
    assert [caption.subgoal for caption in shown] == ["", *["Go north"] * 300, "Rest", "Rest"]
    replay(run, video=Video(tmp_path / "a.gif", speed=10))
    with Image.open(tmp_path / "a.gif") as gif:
        bands = [picture.convert("L").crop((0, 288, 320, 384)) for picture in ImageSequence.Iterator(gif)]
    inks = [sum(band.histogram()[128:]) for band in bands]
    assert inks[0] == 0 < inks[-1] < max(inks)


def test_a_long_run_is_sped_up_to_fit_or_refused(tmp_path):
    frames, speed = video.plan_pictures(Video(tmp_path / "a.gif"), 216_000)
    assert (len(frames), speed) == (1200, 60)
    with pytest.raises(BadInput, match="would last 3600 seconds"):
        video.plan_pictures(Video(tmp_path / "a.gif", speed=1), 216_000)


@pytest.mark.parametrize(
    ("name", "options", "complaint"),
    [
        ("a.avi", {}, "should end in"),
        ("missing/a.gif", {}, "cannot be written"),
        ("mine.gif", {}, "exists already"),
        ("a.gif", {"from_frame": 1200}, "There is nothing"),
        ("a.gif", {"speed": 0}, "--speed"),
        ("a.gif", {"scale": 99}, "--scale"),
    ],
)
def test_a_video_that_cannot_be_made_is_refused(run, tmp_path, name, options, complaint):
    (tmp_path / "mine.gif").write_bytes(b"precious")
    with pytest.raises(BadInput, match=complaint):
        replay(run, video=Video(tmp_path / name, **options))
    assert (tmp_path / "mine.gif").read_bytes() == b"precious"
