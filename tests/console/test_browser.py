"""The console as a person uses it, in Chromium."""

import base64
import io
import re
import signal
from collections import Counter
from itertools import pairwise
from pathlib import Path

import httpx
from PIL import Image
from playwright.sync_api import expect
from support.run_checks import assert_bare_pyboy_agrees, events_of, summary_of, tallgrass, wait_until
from support.servers import THOUGHTS, OllamaServer
from tallgrass.experiments.api import Settings, play
from tallgrass.experiments.replay.seeker import ReplaySeeker
from tallgrass.experiments.run.folder import RunFolder

MARKUP = "<img src=x onerror=alert(1)> try the north"
WATCH = ("play", "--watch", "--executor", "astar")


def test_an_operator_steers_a_run_and_a_viewer_cannot(serving, page, tmp_path):
    run = tmp_path / "run"
    with serving(*WATCH, "--out", run) as served:
        page.goto(served.control)
        expect(page.locator("#state")).to_have_text("live")
        expect(page.locator("#screen")).to_have_js_property("naturalWidth", 160)
        expect(page.locator("#tree .active").first).to_contain_text("play")
        expect(page.locator("#tree .tip")).to_be_in_viewport()
        expect(page.locator("#area")).not_to_be_empty()
        expect(page.locator("#assisted")).to_be_hidden()

        page.fill("#nudge", MARKUP)
        page.click("#send-nudge")
        expect(page.locator("#feed .operator")).to_contain_text(MARKUP)
        expect(page.locator("#feed img")).to_have_count(0)
        expect(page.locator("#assisted")).to_be_visible()
        expect(page.locator("#orders li")).to_contain_text("Not read: this planner follows rules")
        expect(page.locator("#feed .other", has_text=MARKUP)).to_contain_text("Not read.")

        page.fill("#scrub", "2")
        expect(page.locator("#clock")).to_have_attribute("data-frame", "2")
        expect(page.locator("#state")).to_have_text("looking back")
        page.click("#go-live")
        expect(page.locator("#state")).to_have_text("live")

        page.fill("#command", "tlak to mum")
        page.press("#command", "Enter")
        expect(page.locator("#refusal")).to_contain_text("There is no command 'tlak'. The nearest names")
        expect(page.locator("#command")).to_have_value("tlak to mum")
        page.fill("#command", "go to <img src=x>")
        page.press("#command", "Enter")
        expect(page.locator("#orders li").first).to_contain_text(
            "go to <img src=x>refused: There is no place"
        )
        expect(page.locator("#orders img")).to_have_count(0)

        page.fill("#command", "tal")
        label = page.locator("#completions button").first.inner_text()
        page.press("#command", "ArrowDown")
        page.press("#command", "Enter")
        expect(page.locator("#feed .plan").first).to_contain_text(label)
        page.fill("#command", "press b")  # it can always be done, wherever the player has got to
        page.press("#command", "Enter")
        expect(page.locator("#feed .command", has_text="press b: done")).to_be_visible()
        expect(page.locator("#refusal")).to_be_hidden()

        page.click("#pause")
        expect(page.locator("#state")).to_have_text("paused")
        frame = int(page.get_attribute("#clock", "data-frame"))
        page.click("#step-frame")
        expect(page.locator("#clock")).to_have_attribute("data-frame", str(frame + 1))
        page.click("#pause")

        page.click("#controls")
        expect(page.locator("#state")).to_have_text("operator playing")
        page.keyboard.press("Shift")  # Select, which the agent never presses
        while "select" not in (run / "inputs.csv").read_text():
            assert served.process.poll() is None
            page.wait_for_timeout(50)
        page.click("#controls")
        expect(page.locator("#state")).to_have_text("live")

        page.add_init_script(
            "WebSocket = class extends WebSocket { constructor(url) { super(url); window.latest = this; } }"
        )
        page.goto(served.view)
        expect(page.locator("#state")).to_have_text("live")
        expect(page.locator("#steering")).to_be_hidden()
        page.evaluate("""(window.first = latest).send('{"order": "nudge", "text": "from a viewer"}')""")
        expect(page.locator("#notice")).to_have_text("This link is read-only.")
        # The server hung up, and the page comes back by itself.
        while page.evaluate("latest === first || latest.readyState !== 1"):
            assert served.process.poll() is None
            page.wait_for_timeout(50)
        expect(page.locator("#state")).to_have_text("live")

    expect(page.locator("#state")).to_have_text("stopped")
    expect(page.locator("#run-ending")).to_contain_text("This console has closed.")
    expect(page.locator("#run-ending code")).to_have_text("tallgrass console RUN")  # no path, for a viewer
    summary = summary_of(run)
    kinds = ["nudge", *["command"] * 3, "pause", "step", "play", "take_controls", "hand_back"]
    assert [event["kind"] for event in events_of(run, "intervention")] == kinds
    assert (summary["interventions"], summary["assisted"]) == (Counter(kinds), True)
    assert summary["decisions"]["operator"] in (1, 2)
    assert MARKUP in [event["text"] for event in events_of(run, "remark")]
    assert "ASSISTED" in served.log.read_text()
    assert_bare_pyboy_agrees(run)


def test_heal_heals_and_a_stopped_run_stays_usable_until_its_page_is_closed(serving, page, tmp_path):
    hurt, run = tmp_path / "hurt", tmp_path / "run"
    play(Settings(executor="astar", max_frames=6000), hurt)
    frames = (one["frame"] + 60 for one in events_of(hurt, "battle") if one["result"] == "won")
    replayer = ReplaySeeker(RunFolder(hurt))
    frame = next(at for at in frames if (one := replayer.moment(at).snapshot.party[0]).hp < one.max_hp)
    play(Settings(executor="astar", max_frames=frame), start := tmp_path / "start")
    with serving(*WATCH, "--state", start, "--speed", 0.25, "--out", run) as served:
        page.goto(served.control)
        expect(page.locator(".health div").first).not_to_have_attribute("style", "width: 100%;")
        page.fill("#command", "heal")
        expect(page.locator("#completions button").first).to_be_visible()
        page.press("#command", "Enter")
        page.select_option("#speed", "8")
        expect(page.locator("#orders li")).to_have_text("✓Command: healdone")

        served.process.send_signal(signal.SIGINT)
        expect(page.locator("#run-ending")).to_contain_text("The run was stopped, at")
        expect(page.locator("#run-ending code")).to_have_text(f"tallgrass console {run}")
        expect(page.locator("#causes")).to_contain_text("stale")  # the subgoal that the command dropped
        wait_until(lambda: "stays open" in served.log.read_text(), served.process)
        page.reload()
        page.select_option("#topic", "command")
        page.locator("#feed .command button", has_text="heal: done").click()
        expect(page.locator("#plan li")).to_have_text("✓healdone")
        expect(page.locator(".health div").first).to_have_attribute("style", "width: 100%;")
        expect(page.locator("#state")).to_have_text("stopped")
        assert served.process.poll() is None
        page.goto("about:blank")
        assert served.process.wait(120) == 1


def test_an_operator_answers_a_request_for_help(serving, page, tmp_path):
    run, options = tmp_path / "run", ("--planner", "chatterbox:Chatterbox", "--speed", 16)
    with serving(*WATCH, *options, "--out", run, PYTHONPATH=str(Path(__file__).parent)) as served:
        page.goto(served.control)
        expect(page.locator("#help")).to_contain_text("What should be tried?")
        expect(page.locator("#rung")).to_contain_text("operator")
        page.click("#pause")  # or it would soon ask again
        expect(page.locator("#state")).to_have_text("paused")
        expect(page.locator("#assisted")).to_be_hidden()
        expect(page.locator("#marks .spell").first).to_be_visible()

        expect(page.locator("#send-nudge")).to_have_text("Answer")
        page.fill("#nudge", MARKUP)
        page.press("#nudge", "Enter")
        expect(page.locator("#help")).to_be_hidden()
        expect(page.locator("#send-nudge")).to_have_text("Nudge")
        page.click("#step-subgoal")
        expect(page.locator("#reason")).to_have_text(f"I was told: {MARKUP}")

        page.click("[data-tab=graph]")
        expect(page.locator("#edges .backbone").first).to_be_visible()

    expect(page.locator("#credits")).to_contain_text("answer 1")
    assert summary_of(run)["interventions"] == {"pause": 1, "answer": 1, "step": 1}
    assert summary_of(run)["assisted"]
    assert_bare_pyboy_agrees(run)


def test_the_wait_for_a_models_server_and_the_prompt_that_held_a_nudge_are_shown(serving, page, tmp_path):
    with OllamaServer() as model:
        model.faults, model.always, model.reports_usage = [None], "503", False
        options = ("--planner", model.spec, "--speed", "8", "--out", tmp_path / "run")
        with serving(*WATCH, *options, **model.environment) as served:
            page.goto(served.control)
            expect(page.locator("#waiting")).to_contain_text("503: the server is busy")
            expect(page.locator("#figures")).to_contain_text("0 calls · 0 tokens")
            model.always = None
            expect(page.locator("#waiting")).to_be_hidden()
            expect(page.locator("#figures")).to_contain_text("unknown tokens")

            page.fill("#nudge", MARKUP)
            page.press("#nudge", "Enter")
            page.get_by_role("button", name="Read in the prompt at").click()
            expect(page.locator("#calls")).to_contain_text(f"The operator says: {MARKUP}")

            page.locator("#marks .model").first.dispatch_event("click")  # the marks move as the run grows
            expect(page.locator("#state")).to_have_text("looking back")
            expect(page.locator("#waiting")).to_contain_text("503: the server is busy")
    assert f"Waiting for {model.model} at {model.address}" in served.log.read_text()


def test_an_mcp_clients_run_is_watched_and_looked_back_on(serving, page, tmp_path):
    run, options = tmp_path / "run", ("--port", 0, "--executor", "astar", "--speed", "max")
    with serving("mcp", "--watch", *options, "--out", run) as served:
        page.goto(served.view)
        expect(page.locator("#waiting")).to_contain_text("MCP client")
        expect(page.locator("#screen")).to_have_js_property("naturalWidth", 160)
        expect(page.locator("#area")).not_to_be_empty()
        wait_until(lambda: "MCP address" in served.log.read_text(), served.process)
        act = {"name": "act", "arguments": {"commands": ["press up", "go to Mars"], "reason": "To look."}}
        httpx.post(
            re.findall(r"MCP address: (\S+)", served.log.read_text())[0],
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": act},
            headers={"accept": "application/json, text/event-stream"},
            timeout=120,
            trust_env=False,
        ).raise_for_status()
        expect(page.locator("#feed .plan")).to_contain_text("press up; go to Mars. To look.")
    with serving("console", run) as served:
        page.goto(served.view)
        page.click("#runs a")
        expect(page.locator("#screen")).to_have_js_property("naturalWidth", 160)
        expect(page.locator("#feed .failure")).to_contain_text("go to Mars: refused.")
        page.click("[data-tab=prompt]")
        expect(page.locator("#calls")).to_contain_text("To look.")
        expect(page.locator("#plan li")).to_have_text([re.compile("✓press up"), re.compile("✗go to Mars")])
        expect(page.locator("#tools")).to_contain_text("act {")
        page.click("[data-tab=events]")
        page.locator("#feed .tool button").first.click()
        expect(page.locator("#calls pre")).to_have_text(events_of(run, "observation")[-1]["text"])


def test_a_finished_run_is_scrubbed(serving, page, tmp_path, monkeypatch):
    model, run = OllamaServer(thinks=True).point_at(monkeypatch), tmp_path / "runs" / "one"
    model.reports_usage, model.faults = False, [None, "503"]
    options = ("--executor", "astar", "--clock", "pause", "--max-frames", 900)
    tallgrass("play", "--planner", model.spec, "--thinking", "on", *options, "--out", run)
    model.die()
    events = events_of(run, "subgoal", "model_call")
    call, chosen = [pair for pair in pairwise(events) if pair[0]["event"] != pair[1]["event"] == "subgoal"][1]
    frame = chosen["frame"]
    clip = tmp_path / "clip.gif"
    tallgrass(
        "replay",
        run,
        "--video",
        clip,
        "--from-frame",
        frame - 1,
        "--to-frame",
        frame,
        "--scale",
        1,
        "--no-captions",
    )

    with serving("console", run.parent) as served:
        page.goto(served.view)
        page.click("#runs a")
        expect(page.locator("#clock")).to_have_attribute("data-frame", "900")
        page.fill("#scrub", str(frame))
        expect(page.locator("#clock")).to_have_attribute("data-frame", str(frame))
        expect(page.locator("#subgoal")).to_have_text(chosen["label"])
        shown = base64.b64decode(page.get_attribute("#screen", "src").partition(",")[2])
        assert (
            Image.open(io.BytesIO(shown)).convert("RGB").tobytes()
            == Image.open(clip).convert("RGB").tobytes()
        )

        page.select_option("#topic", "model")
        expect(page.locator("#feed li:not(.model)")).to_have_count(0)
        page.click("[data-tab=prompt]")
        expect(page.locator("#calls pre").last).to_have_text(call["reply"])
        exact = [message["content"] for message in call["messages"]] + [THOUGHTS, call["reply"]]
        assert page.locator("#calls pre").all_text_contents() == exact
        expect(page.locator("#calls p").first).to_contain_text("tokens unknown")
        expect(page.locator("#figures")).to_contain_text("unknown tokens")
        expect(page.locator("#feed .model", has_text="Waiting for")).to_contain_text("the server is busy")

        page.click("[data-tab=graph]")
        page.select_option("#source", "game")
        page.fill("#about", "visited")
        expect(page.locator("#edges li > button")).to_have_text(["The player"])
        expect(page.locator("#edges p").first).to_contain_text("visited")

        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
