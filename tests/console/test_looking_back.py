"""Stored runs in Chromium: every panel is of the run and the moment that were asked for."""

import base64
import io
import json
import random
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.run_checks import events_of, summary_of
from support.servers import OllamaServer
from tallgrass.bridge.controls import Press
from tallgrass.console.run_index import RunIndex
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.experiments.api import Settings, play
from tallgrass.games.cartridge import load_cartridge
from tallgrass.games.red.rom.places import AREA_IDS

MARKUP = "<img src=x onerror=alert(1)>"
RED_MAP, RED_MAP_WIDTH = 0xD35E, 0xD369  # the width is of the map that is loaded, in blocks


def play_with_a_model(run, **options):
    """It is asked ahead, so some of its answers are dropped."""
    with OllamaServer() as model, pytest.MonkeyPatch.context() as patch:
        model.point_at(patch)
        model.choose = lambda labels: random.Random(str(labels)).choice(labels)
        play(Settings(planner=model.spec, interface="menu", executor="astar", latency=20, **options), run)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    play_with_a_model(root / "model", max_frames=7000, fail_subgoals=0.3)
    play(Settings(executor="astar", until="starter"), root / "quick")
    play(Settings(executor="astar", max_frames=3000, seed=1), root / "rules")
    shutil.copy(root / "rules/cartridge.gb", image := root / "image.gb")
    play(Settings(cartridge=image, executor="astar", max_frames=900), root / "moved")
    (root / "moved/cartridge.gb").unlink(missing_ok=True)
    image.rename(root / "elsewhere.gb")
    return root


def open_run(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#title")).to_contain_text(name)
    expect(page.locator("#run")).to_have_attribute("aria-busy", "false")


def prompt_chose(page, label):
    """A subgoal's label has the words of its option, and more."""
    choice = json.loads(page.locator("#calls pre").last.text_content())["choice"]
    return set(re.findall(r"\w+", re.sub(r"#\d+", "", choice))) <= set(re.findall(r"\w+", label))


def test_a_failure_shows_the_subgoal_that_failed_and_the_prompt_that_chose_it(console, runs, page):
    events = events_of(runs / "model", "subgoal", "outcome")
    failed = [
        (before, after)
        for before, one, after in zip(events, events[1:], [*events[2:], None], strict=False)
        if one["event"] == "outcome" and one["outcome"]["cause"] != "done"
    ]
    assert any(
        after and after["event"] == "subgoal" and after["label"] != one["label"] for one, after in failed
    )
    with console(runs) as links:
        page.goto(links.view)
        open_run(page, "model")
        page.click("[data-tab=prompt]")
        marks = page.locator("#marks .failure:not([title*='gave up'])")
        expect(marks).to_have_count(len(failed))
        for place, (chosen, _) in enumerate(failed):
            marks.nth(place).dispatch_event("click")
            expect(page.locator("#run")).to_have_attribute("aria-busy", "false")
            expect(page.locator("#ending")).to_have_class("failure")
            if chosen["event"] == "subgoal":
                assert page.inner_text("#subgoal") == chosen["label"]
                assert prompt_chose(page, chosen["label"])
        shown = page.inner_text("#subgoal")
        page.reload()  # the address holds the moment
        expect(page.locator("#subgoal")).to_have_text(shown)


def straight_replay(run, image, frames):
    """Yields the emulator and a snapshot at each frame. It uses no keyframe."""
    emulator = Emulator((cartridge := load_cartridge(image)).image)
    game = cartridge.adapter.make_game(cartridge.image, emulator, 0)
    rows = [row.split(",") for row in (run / "inputs.csv").read_text().splitlines()[1:]]
    changes, held = {int(at): frozenset(names.split("+")) - {""} for at, names in rows}, frozenset()
    for stop in sorted({*changes, *frames, *(frame - 1 for frame in frames)}):
        emulator.run(Press(held, stop - emulator.frame), render=stop in frames or stop + 1 in frames)
        held = changes.get(stop, held)
        if stop in frames:
            yield emulator, game


def assert_panels_agree(console, page, run, image, area_in_memory, count):
    rng, subgoals = random.Random(0), events_of(run, "subgoal")
    frames = set(rng.sample(range(subgoals[0]["frame"] + 1, summary_of(run)["frames"]), count))
    expected = {
        emulator.frame: (
            emulator.screen().convert("RGB").tobytes(),
            area_in_memory(emulator, game),
            game.snapshot(),
        )
        for emulator, game in straight_replay(run, image, frames)
    }
    areas = []
    with console(run) as links:
        page.goto(links.view)
        open_run(page, run.name)
        page.click("[data-tab=prompt]")
        for frame in rng.sample(sorted(frames), count):
            for asked in (rng.choice(sorted(frames)), frame):  # the first is still on its way
                page.fill("#scrub", str(asked))
            expect(page.locator("#run")).to_have_attribute("aria-busy", "false")
            assert page.get_attribute("#clock", "data-frame") == str(frame)
            screen, area, snapshot = expected[frame]
            shown = base64.b64decode(page.get_attribute("#screen", "src").partition(",")[2])
            assert Image.open(io.BytesIO(shown)).convert("RGB").tobytes() == screen, frame
            areas.append(page.get_attribute("#map", "data-area"))
            assert areas[-1] in (area, ""), frame
            party = [f"{one.species}L{one.level}{one.hp}/{one.max_hp}" for one in snapshot.party]
            assert page.locator(".creature .row").all_text_contents() == party, frame
            last = [one for one in events_of(run, "subgoal", "outcome") if one["frame"] <= frame][-2:]
            if last[0]["event"] == last[-1]["event"] == "outcome":
                continue  # a plan that was stale when it came
            chosen = next(one for one in reversed(last) if one["event"] == "subgoal")
            assert page.inner_text("#subgoal") == chosen["label"], frame
            if chosen["chosen_by"] == "planner":
                assert prompt_chose(page, chosen["label"]), frame
    assert areas.count("") <= count / 4 and len(set(areas)) > 3


def test_screen_map_party_subgoal_and_prompt_are_of_one_moment(console, runs, page):
    def area(_, game):
        return game.snapshot().position.area

    assert_panels_agree(console, page, runs / "model", runs / "model/cartridge.gb", area, 20)


def test_the_same_holds_on_red(red_image, console, page, tmp_path):
    def area(emulator, game):
        named = AREA_IDS[emulator.memory[RED_MAP]]
        is_loaded = 2 * emulator.memory[RED_MAP_WIDTH] == game.atlas.areas[named].tiles.shape[1]
        return named if is_loaded else ""

    (image := tmp_path / "red.gb").write_bytes(red_image)
    play_with_a_model(run := tmp_path / "red", cartridge=image, max_frames=30_000)
    assert_panels_agree(console, page, run, image, area, 60)


def test_a_run_whose_cartridge_has_moved_says_so_and_shows_nothing_of_another(console, runs, page):
    with console(runs) as links:
        for link, names_the_file in ((links.control, True), (links.view, False)):
            page.goto(link)
            open_run(page, "rules")
            expect(page.locator(".creature")).not_to_have_count(0)
            page.go_back()
            open_run(page, "moved")
            expect(page.locator("#problem")).to_contain_text("--cartridge")
            assert ("image.gb" in page.inner_text("#problem")) == names_the_file
            expect(page.locator("#screen")).to_be_hidden()
            assert (page.locator(".creature").count(), page.get_attribute("#map", "data-area")) == (0, "")
            assert page.inner_text("#subgoal") == events_of(runs / "moved", "subgoal")[-1]["label"]
    with console(runs, runs / "elsewhere.gb") as links:
        page.goto(links.view)
        open_run(page, "moved")
        expect(page.locator("#screen")).to_be_visible()


def test_an_answer_that_comes_after_its_run_was_left_is_not_shown(console, runs, page):
    held = []
    with console(runs) as links:
        page.goto(links.view)
        page.route("**/moment?*", lambda route: held.append(route))
        for name in ("rules", "quick"):
            with page.expect_request("**/moment?*" if name == "rules" else "**/api/runs/*"):
                page.get_by_role("link", name=name, exact=True).click()
            expect(page.locator("#title")).to_contain_text(name)
            if name == "rules":
                page.go_back()
        with page.expect_request("**/moment?*"):  # the next is asked for once the late one has come
            held[0].continue_()
        assert (page.inner_text("#clock"), page.locator("#feed li").count()) == ("", 0)


def test_a_killed_runs_event_past_its_last_press_keeps_its_own_moment(console, runs, page, tmp_path):
    shutil.copytree(
        runs / "rules", run := tmp_path / "run", ignore=shutil.ignore_patterns("summary*", "checkpoint*")
    )
    (run / "inputs.csv").write_text("frame,buttons\n10,\n")
    line, chosen = [(at, one) for at, one in enumerate(events_of(run)) if one["event"] == "subgoal"][-1]
    with console(run) as links:
        page.goto(links.view + RunIndex(run).address(None, line))
        expect(page.locator("#subgoal")).to_have_text(chosen["label"])
        expect(page.locator("#problem")).to_contain_text("not written its button presses")


def test_runs_are_sorted_filtered_and_compared_at_any_width(console, runs, page):
    names = page.locator("#run-rows a")
    with console(runs) as links:
        page.goto(links.view)
        page.get_by_role("button", name="game time").click()
        expect(names).to_have_text(["quick", "moved", "rules", "model"])
        page.get_by_role("button", name="game time").click()
        expect(names.first).to_have_text("model")
        calls = page.locator("[data-column=calls]").first
        expect(calls).to_have_text(str(summary_of(runs / "model")["model_calls"]))
        page.select_option("#outcome-filter", "budget")
        page.fill("#run-filter", "EXPLORER")
        expect(names).to_have_text(["rules", "moved"])
        page.get_by_label("Compare rules").check()
        page.fill("#run-filter", "fail_subgoals")
        page.get_by_label("Compare model").check()

        page.set_viewport_size({"width": 390, "height": 800})
        widths = [page.evaluate("document.documentElement.scrollWidth")]
        page.click("#compare-button")
        expect(page.locator("#curves path")).to_have_count(2)
        summary = summary_of(runs / "rules")
        walking = round(100 * summary["frames_by_activity"]["walking"] / summary["frames"])
        expect(page.locator("#by-activity .frames").first).to_contain_text(f"walking {walking}%")
        widths.append(page.evaluate("document.documentElement.scrollWidth"))
        open_run(page, "model")
        expect(page.locator("#run-ending")).to_contain_text("spent its budget")
        expect(page.locator("#causes")).to_contain_text("executor")
        assert max(*widths, page.evaluate("document.documentElement.scrollWidth")) <= 390


def test_an_empty_folder_says_how_to_make_a_run(console, page, tmp_path):
    with console(tmp_path) as links:
        page.goto(links.view)
        expect(page.locator("#no-runs pre").first).to_have_text("tallgrass play")
        expect(page.locator("#run-list")).to_be_hidden()


def test_a_past_turn_has_its_reason_the_trees_statuses_and_who_pressed(console, runs, page):
    line, turn = next((at, one) for at, one in enumerate(events_of(runs / "rules")) if one["event"] == "turn")
    assert re.match(rf"Goal: \w+\. The policy gives {turn['action']} \d+%", turn["reason"])
    with console(runs / "rules") as links:
        page.goto(links.view + RunIndex(runs / "rules").address(None, line))
        expect(page.locator("#turns small")).to_have_text(turn["reason"])
        expect(page.locator("#presser")).to_have_text("Pressing: the tree's routines")
        page.click("[data-tab=nodes]")
        expect(page.locator("#whole-tree .running", has_text="enter the action")).to_be_visible()
        expect(page.locator("#whole-tree .success", has_text="ask the battler")).to_be_visible()
        expect(page.locator("#whole-tree .not-ticked", has_text="a subgoal is in hand")).to_be_visible()


def test_scores_and_notes_are_shown_as_text_from_their_moment_on(console, runs, page, tmp_path):
    shutil.copytree(runs / "quick", run := tmp_path / "run")
    call = events_of(runs / "model", "model_call")[0] | {"scores": {"Heal": 0.7, MARKUP: 0.3}}
    call["reply"] = json.dumps({"choice": MARKUP})
    chosen = events_of(run, "subgoal")[0] | {"note": MARKUP}
    (run / "events.jsonl").write_text(
        "".join(json.dumps(one | {"frame": 99}) + "\n" for one in (call, chosen))
    )
    with console(run) as links:
        page.goto(links.view + RunIndex(run).address(99, None))
        expect(page.locator("#scores li")).to_have_text(["Heal70%", f"{MARKUP} ✓30%"])
        expect(page.locator("#notes li")).to_have_text(f"·{MARKUP}")
        page.fill("#scrub", "98")
        expect(page.locator("#scores")).to_be_hidden()
        expect(page.locator("#notes")).to_be_hidden()
