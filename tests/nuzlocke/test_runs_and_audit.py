import json

import pytest
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.experiments.api import Settings, audit, play, resume
from typer.testing import CliRunner

OPTIONS = {"planner": "walkthrough", "executor": "astar", "latency": 0, "rules": "nuzlocke"}


def story(tally):
    """Without the frames, since the auditor looks at other moments than the agent."""
    return [
        entry.model_dump(exclude={"frame"}) for entry in (*tally.encounters, *tally.deaths, *tally.breaches)
    ]


@pytest.fixture(scope="module")
def doomed(tmp_path_factory):
    """A run of a battler that attacks at random, and never runs away."""
    settings = Settings(**OPTIONS | {"planner": "random"}, battle="random", clauses="none", max_frames=60_000)
    folder = tmp_path_factory.mktemp("runs") / "doomed"
    return settings, folder, play(settings, folder)


def test_the_walkthrough_starts_the_rules_catches_and_wins_a_badge_without_a_death(tmp_path):
    summary = play(Settings(**OPTIONS, until="badge-1"), tmp_path)
    report = audit(tmp_path)
    assert (summary.outcome, report.reproduces, report.milestones[-1]) == ("reached", True, "badge-1")
    assert report.began < summary.milestones["badge-1"] / 2 and report.encounters[0].caught
    assert (story(report), report.deaths, report.breaches) == (story(summary.nuzlocke), [], [])


def test_a_wipe_ends_the_run_for_good(doomed):
    _, folder, summary = doomed
    report = audit(folder)
    assert (summary.outcome, summary.nuzlocke.wiped) == ("lost", summary.frames)
    assert (story(report), report.breaches, report.clauses) == (story(summary.nuzlocke), [], "none")
    assert report.deaths and report.wiped
    assert resume(folder, max_frames=100_000) == summary


def test_the_rules_survive_a_resume(doomed, tmp_path):
    settings, _, whole = doomed
    halt = whole.nuzlocke.encounters[0].frame + 700
    assert play(settings.model_copy(update={"max_frames": halt}), tmp_path).nuzlocke.encounters
    resumed = resume(tmp_path, max_frames=settings.max_frames)
    assert (resumed.outcome, resumed.wram_sha256, resumed.nuzlocke) == (
        "lost",
        whole.wram_sha256,
        whole.nuzlocke,
    )


def test_the_command_lists_what_happened_and_fails_on_a_log_that_goes_on(doomed, tmp_path):
    _, folder, summary = doomed
    result = CliRunner().invoke(app, ["audit", str(folder)])
    assert (result.exit_code, "Died: " in result.stdout, "BREACH" in result.stdout) == (0, True, False)
    presses = (f"{summary.frames + 20 * n},{['a', '', 'down', 'left'][n % 4]}\n" for n in range(1, 80))
    (tmp_path / "more.csv").write_text((folder / "inputs.csv").read_text() + "".join(presses))
    bare = [str(tmp_path / "more.csv"), "--cartridge", str(folder / "cartridge.gb"), "--clauses", "none"]
    result = CliRunner().invoke(app, ["audit", *bare, "--json"])
    report = json.loads(result.stdout)
    assert (result.exit_code, report["reproduces"]) == (1, None)
    assert [breach["offence"] for breach in report["breaches"]] == ["played on after a wipe"]


def test_a_run_whose_log_was_changed_does_not_pass(tmp_path):
    play(Settings(**OPTIONS, max_frames=2000), tmp_path)
    log = tmp_path / "inputs.csv"
    log.write_text(log.read_text().replace("up", "down"))
    report = audit(tmp_path)
    assert report.reproduces is False and report.frames < 2000


def test_bad_input_is_named(doomed, tmp_path):
    _, folder, _ = doomed
    log, image = folder / "inputs.csv", folder / "cartridge.gb"
    for cause, attempt in {
        "no run or input log": lambda: audit(tmp_path / "nothing"),
        "no run.json": lambda: audit(tmp_path),
        "needs --cartridge": lambda: audit(log),
        "frame,buttons": lambda: audit(folder / "run.json", cartridge=image),
        "no PyBoy state": lambda: audit(log, cartridge=image, state=folder / "run.json"),
        "level-cap": lambda: audit(folder, clauses="duplicates,shiny"),
        "cannot be ''": lambda: Settings.parse(clauses=""),
        "needs --rules nuzlocke": lambda: play(Settings(clauses="no-items"), tmp_path / "run"),
    }.items():
        with pytest.raises(BadInput, match=cause):
            attempt()
    assert Settings(clauses=" No_Items, duplicates ").clauses == "duplicates,no-items"
