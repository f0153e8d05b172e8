"""What the server admits and refuses, over real connections."""

import json
import shutil
import subprocess

import httpx
import pytest
from support.run_checks import TALLGRASS, events_of, summary_of, tallgrass, wait_until
from tallgrass.console.access import public_origin
from tallgrass.experiments.api import BadInput, Settings, play
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

PUBLIC = "https://tunnel.example"
NUDGE = json.dumps({"order": "nudge", "text": "hello"})


def get(url, **headers):
    return httpx.get(url, headers=headers, timeout=120, trust_env=False)


def socket(link, **options):
    return connect(
        link.replace("http", "ws", 1) + "live", proxy=None, open_timeout=120, max_queue=None, **options
    )


def local_view(served):
    return served.view.replace(PUBLIC, served.control.rsplit("/", 2)[0])


def receive_until(live, wanted):
    while not (isinstance(message := live.recv(120), str) and wanted(json.loads(message))):
        pass
    return json.loads(message)


def close_of(live):
    with pytest.raises(ConnectionClosed) as closed:
        receive_until(live, lambda _: False)
    return closed.value.rcvd


def test_a_watched_run_takes_only_sound_orders_from_its_operator(serving, tmp_path):
    run = tmp_path / "run"
    with serving("play", "--watch", "--executor", "astar", "--out", run, "--public-url", PUBLIC) as served:
        control, view = served.control, local_view(served)
        root = control.rsplit("/", 2)[0]
        for path in ("/", "/api/runs", "/wrong/api/runs", "/é/", "/static/main.js"):
            assert get(root + path).status_code == 403
        assert get(control, host="elsewhere.example").status_code == 403
        assert get(control, origin="http://elsewhere.example").status_code == 403
        assert "default-src 'none'" in get(control).headers["content-security-policy"]

        (card,) = get(control + "api/runs").json()["runs"]
        commands = f"api/runs/{card['id']}/commands"
        assert get(control + commands).status_code == 200
        assert get(view + commands).status_code == 403
        for tunnelled in ({"host": "tunnel.example"}, {"origin": PUBLIC}, {"x-forwarded-for": "127.0.0.1"}):
            assert get(control + "api/runs", **tunnelled).json()["role"] == "viewer"

        for link, options in ((f"{root}/wrong/", {}), (control, {"origin": "http://elsewhere.example"})):
            with pytest.raises(InvalidStatus, match="403"), socket(link, **options):
                pass
        for link, options in ((view, {}), (control, {"origin": PUBLIC})):
            with socket(link, **options) as live:
                live.send(NUDGE)
                assert close_of(live).reason == "This link is read-only."

        with socket(control) as live:
            for order in (
                {"order": "nudge", "text": "x" * 501},
                {"order": "nudge", "text": " "},
                {"order": "hold", "buttons": ["reset"]},
                {"order": "speed", "times": 0},
                {"order": "command", "subgoal": {"kind": "heal", "until": ["champion"]}},
                {"order": "command", "text": "dance"},
                {"order": "command", "text": "heal", "subgoal": {"kind": "heal"}},
                {"order": "command"},
                [],
            ):
                live.send(json.dumps(order))
                receive_until(live, lambda message: message["type"] == "refused")
            live.send("x" * 5000)
            assert close_of(live).code == 1009
        with socket(control) as live:
            with pytest.raises(ConnectionClosed) as closed:
                for _ in range(100):
                    live.send('{"order": "play"}')
                receive_until(live, lambda _: False)
            assert closed.value.rcvd.reason == "Too many messages."

        with socket(view) as viewer:
            with socket(control) as live:
                live.send('{"order": "take_controls"}')
                receive_until(viewer, lambda status: status["manual"])
            receive_until(viewer, lambda status: not status["manual"])  # whoever leaves lets go
    assert [event["kind"] for event in events_of(run, "intervention")] == ["take_controls", "hand_back"]
    assert summary_of(run)["assisted"]


def test_only_runs_are_served_and_none_of_their_files(serving, tmp_path):
    runs, outside = tmp_path / "runs", tmp_path / "outside"
    play(Settings(executor="astar", max_frames=600), outside)
    for name in ("study/good", "linked file", "damaged"):
        shutil.copytree(outside, runs / name)
    (runs / "linked folder").symlink_to(outside)
    (runs / "linked file" / "events.jsonl").unlink()
    (runs / "linked file" / "events.jsonl").symlink_to(outside / "events.jsonl")
    (runs / "damaged" / "events.jsonl").write_text("[]\n")
    with serving("console", runs) as served:
        ids = {card["name"]: card["id"] for card in get(served.view + "api/runs").json()["runs"]}
        assert ids.keys() == {"study/good", "damaged"}
        good = f"api/runs/{ids['study/good']}"
        assert get(f"{served.view}{good}/moment?frame=99999").json()["frame"] == 600
        for path in (
            f"{good}/cartridge.gb",
            f"{good}/keyframes.bin",
            "static/%2e%2e/access.py",
            "api/runs/%2e%2e",
        ):
            assert get(served.control + path).status_code == 404
        damaged = f"api/runs/{ids['damaged']}"
        assert "damaged at line 1" in get(served.control + damaged).json()["detail"]
        assert "events" not in get(served.view + damaged).text
        taken = tallgrass("console", runs, "--port", httpx.URL(served.view).port)
        assert (taken.returncode, "cannot be used" in taken.stderr) == (2, True)
    assert served.process.returncode == 0


def test_a_killed_run_shows_the_graph_that_it_would_have_written(serving, tmp_path):
    run = tmp_path / "runs" / "one"
    options = ["--planner", "random", "--knowledge", "none", "--executor", "astar", "--out", run]
    with subprocess.Popen([*TALLGRASS, "play", *options], stderr=subprocess.DEVNULL) as player:
        try:
            wait_until((run / "checkpoint.zip").exists, player)
        finally:
            player.kill()
    with serving("console", run.parent) as served:
        (card,) = get(served.view + "api/runs").json()["runs"]
        graph = f"{served.view}api/runs/{card['id']}/graph"
        killed = get(graph).json()
        assert card["summary"] is None and not (run / "knowledge.sqlite").exists()
        assert {edge["source"] for edge in killed["edges"]} == {"game"}  # it was given no backbone
        assert {edge["relation"] for edge in get(graph + "?about=PLAYER VISITED").json()["edges"]} == {
            "visited"
        }

        tallgrass("resume", run, "--max-frames", killed["frame"])
        assert get(graph).json() == killed | {"frame": None}


def test_a_public_url_is_an_origin():
    assert public_origin("HTTPS://Tunnel.example:443/") == PUBLIC
    for url in ("tunnel.example", "ftp://tunnel.example", f"{PUBLIC}/path", f"{PUBLIC}:port", "https://"):
        with pytest.raises(BadInput):
            public_origin(url)
