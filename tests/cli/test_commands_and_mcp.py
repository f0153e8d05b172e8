"""`--planner commands:FILE`, and `tallgrass mcp` with the official client."""

import asyncio
import os
import re
import subprocess
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from support.run_checks import TALLGRASS, assert_bare_pyboy_agrees, events_of, summary_of, wait_until

RUN = Path("run")
QUICK = ["--executor", "astar", "--knowledge", "none"]
OPENING = ["take Kilnari in Fallow Lodge", "go to Fallow Town", "talk to everyone", "press up down"]


def test_a_file_of_commands_is_played_to_its_end_and_can_be_added_to(command):
    script = (
        "\ufeff# The opening\r\n\r\n  TAKE the Kilnari in Fallow Lodge  # a starter\r\ntalk to Nobody\r\n"
    )
    Path("plan.txt").write_text(script, newline="")
    status, out, _ = command("play", "--planner", "commands:plan.txt", *QUICK, "--out", RUN)
    assert (status, summary_of(RUN)["outcome"], "Line 4 (talk to Nobody): You know of" in out) == (
        1,
        "stopped",
        True,
    )
    assert "starter" in summary_of(RUN)["milestones"]

    Path("plan.txt").write_text("heal\ngo to Fallow Inn\n")
    status, _, err = command("resume", RUN)
    assert (status, "Only add to its end" in err) == (2, True)

    Path("plan.txt").write_text(script + "go to Fallow Town\npress up down\n", newline="")
    command("resume", RUN)
    command("play", "--planner", "commands:plan.txt", *QUICK, "--out", "unbroken")
    assert (RUN / "inputs.csv").read_text() == Path("unbroken/inputs.csv").read_text()
    assert [one["status"] for one in events_of(RUN, "command")] == ["done", "refused", "done", "done"]
    assert summary_of(RUN)["presses"]["press"] == 2


def test_a_run_that_is_stopped_in_mid_plan_resumes_as_an_unbroken_one(command):
    Path("plan.txt").write_text("\n".join(OPENING))
    options = ("--planner", "commands:plan.txt", *QUICK, "--latency", 20)
    command("play", *options, "--out", "unbroken")
    command("play", *options, "--max-frames", summary_of(Path("unbroken"))["frames"] - 100, "--out", RUN)
    command("resume", RUN, "--max-frames", 99_999)
    assert events_of(RUN, "resumed")[0]["frame"] > 500
    assert (RUN / "inputs.csv").read_text() == Path("unbroken/inputs.csv").read_text()
    resumed, unbroken = summary_of(RUN), summary_of(Path("unbroken"))
    for counts in ("presses", "frames_by_activity", "frames_by_subgoal"):
        assert resumed[counts] == unbroken[counts]
    assert resumed["frames_by_activity"]["other"] == 0


def test_a_run_that_reaches_its_goal_names_the_lines_that_failed(command):
    Path("plan.txt").write_text(f"buy 2 tonicks\n{OPENING[0]}\n")
    status, out, _ = command("play", "--planner", "commands:plan.txt", *QUICK, "--until", "starter")
    assert (status, "Line 1 (buy 2 tonicks)" in out, "executor astar, battle learned" in out) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hael\nbuy 0 tonics", "Line 2 of"),
        ("# nothing", "no command"),
        ("orders no switching", "no such order"),
    ],
)
def test_a_file_with_a_mistake_is_refused_before_the_run(command, text, words):
    Path("plan.txt").write_text(text)
    status, _, err = command("play", "--planner", "commands:plan.txt", "--out", RUN)
    assert (status, words in err, RUN.exists()) == (2, True, False)


def converse(server, *calls):
    """The tools' names, and each call's text and whether it is an error."""

    async def talk():
        async with Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            results = [await client.call_tool(*call) for call in calls]
            return names, [(one.content[0].text, one.is_error) for one in results]

    return asyncio.run(talk())


def act(*commands):
    return "act", {"commands": list(commands), "reason": "To begin."}


def test_a_client_plays_over_stdio_and_the_next_goes_on_with_its_notes(command, tmp_path):
    line = [*TALLGRASS[1:], "mcp", *QUICK, "--out", str(RUN)]
    server = StdioServerParameters(command=TALLGRASS[0], args=line, env=dict(os.environ), cwd=tmp_path)
    bad = [("fly", {}), act(), act(*["heal"] * 1000), ("note", {"text": "x" * (1 << 20)})]
    names, answers = converse(server, *bad, act(*OPENING[:2]), ("note", {"text": "Kilnari is mine."}))
    assert names == ["act", "lookup", "note", "observe"]
    assert [is_error for _, is_error in answers] == [True] * 4 + [False] * 2
    assert "Kilnari joined the party" in answers[4][0] and "You are in Fallow Town" in answers[4][0]
    first = summary_of(RUN)
    assert (first["outcome"], first["tool_calls"]) == ("stopped", {"unknown": 1, "act": 3, "note": 2})

    _, [(recap, _), (seen, _)] = converse(server, ("observe", {}), act(*OPENING[2:]))
    assert "Kilnari is mine." in recap and answers[4][0] in recap
    assert "2. press up down: done" in seen
    assert_bare_pyboy_agrees(RUN)

    command(
        "play",
        "--planner",
        f"replay:{RUN}",
        *QUICK,
        "--max-frames",
        summary_of(RUN)["frames"],
        "--out",
        "again",
    )
    assert summary_of(Path("again"))["wram_sha256"] == summary_of(RUN)["wram_sha256"]
    assert command("decisions", RUN, "--out", "decisions.jsonl")[0] == 0
    assert '"command": "Press up down"' in Path("decisions.jsonl").read_text()
    for line, words in [
        (["resume", RUN], "tallgrass mcp --out"),
        (["mcp", "--seed", 1, "--out", RUN], "--seed 0"),
    ]:
        status, _, err = command(*line)
        assert (status, words in err) == (2, True)


def test_over_http_it_needs_its_secret_host_and_origin_and_ends_at_the_goal(tmp_path):
    log, run = tmp_path / "log", tmp_path / "run"
    line = [*TALLGRASS, "mcp", *QUICK, "--until", "starter", "--port", "0", "--out", run]
    with log.open("w") as output, subprocess.Popen(line, stderr=output) as process:
        try:
            wait_until(lambda: "/mcp\n" in log.read_text(), process)
            address = re.search(r"http://127\.0\.0\.1:\S+", log.read_text())[0]
            ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
            with httpx.Client(
                headers={"accept": "application/json, text/event-stream"}, trust_env=False
            ) as http:
                assert http.post(address, json=ping).status_code == 200
                assert http.post(re.sub(r"/[^/]+/mcp", "/guess/mcp", address), json=ping).status_code == 403
                assert http.post(address, json=ping, headers={"host": "example.org"}).status_code == 421
                assert (
                    http.post(address, json=ping, headers={"origin": "https://example.org"}).status_code
                    == 403
                )
            _, [(ending, is_error)] = converse(address, act(OPENING[0]))
            assert ("reached the goal" in ending, is_error, process.wait(60)) == (True, False, 0)
        finally:
            process.kill()
    secret = address.split("/")[3].encode()
    assert not any(secret in path.read_bytes() for path in run.iterdir())
