"""A study, the console, the auditor and a video on a game that none of them knows."""

import httpx
from tallgrass.experiments.api import Study, Video, audit, replay, run_study


def test_a_study_s_runs_open_in_the_console(crystal_image, serving, tmp_path):
    (cartridge := tmp_path / "game.gbc").write_bytes(crystal_image)
    base = {"cartridge": str(cartridge), "until": "starter", "latency": 0, "rules": "nuzlocke"}
    result = run_study(Study("", [0], base, {"executor": ["astar"]}), tmp_path / "study", workers=1)
    assert [arm.reached for arm in result.arms] == [1, 1]
    run = min((tmp_path / "study/runs").iterdir())
    assert replay(run, video=Video(tmp_path / "run.gif", from_frame=7000, to_frame=7200)).reproduces
    assert audit(run).breaches == []
    with serving("console", run.parent) as served:

        def get(path):
            return httpx.get(f"{served.control}api/runs{path}", timeout=120, trust_env=False).json()

        card = get("")["runs"][0]
        assert get(f"/{card['id']}/moment?frame=7500")["scene"]["area"] == "elms-lab"
        assert "ice" in get(f"/{card['id']}/map?area=ice-path-1f")["roles"]
