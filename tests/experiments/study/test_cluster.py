"""A study on two Ray nodes on loopback, one of which dies."""

import json
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest
from support.run_checks import TALLGRASS, tallgrass, wait_until
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY

STUDY = """seeds = [0, 1, 2]
[base]
planner = "mine:Gated"
executor = "policy.safetensors"
latency = 120
max_frames = 2500
[vary]
drop_presses = [0.1]
"""


@pytest.fixture
def cluster(bench, serve):
    server = serve()  # only the nodes are told of it
    # Not under tmp_path, since a socket's path must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file, the head probes cloud metadata addresses even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        env = bench.env | {
            **server.environment,
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
        }
        command = [sys.executable, Path(__file__).with_name("two_nodes.py")]
        with subprocess.Popen(command, env=env, cwd=home, stdin=PIPE, stdout=PIPE, text=True) as nodes:

            def kill(what):
                print(what, file=nodes.stdin, flush=True)
                assert nodes.stdout.readline() == "killed\n"

            address, env = nodes.stdout.readline().strip(), env | {server.variable: ""}
            yield SimpleNamespace(env=env, address=address, kill=kill, server=server, home=home)


def test_ray_gives_the_local_rows_though_a_node_dies(bench, cluster):
    def nodes_at_the_gate():
        return sorted(node for seed, _, node in bench.started() if seed == "1")

    assert cluster.address.startswith("127.0.0.1:")
    file, policy = bench.study(STUDY), Path(shutil.copy(SHIPPED_POLICY, bench.path / "policy.safetensors"))
    command = [*TALLGRASS, "study", file, "--out", bench.out, "--ray", cluster.address]
    study = subprocess.Popen(command, env=cluster.env)
    try:
        wait_until(lambda: nodes_at_the_gate() == ["head", "second"], study)
        hidden = policy.rename(bench.path / "hidden")  # the run that starts over cannot have read it
        cluster.kill("second")
        bench.gate.touch()
        assert study.wait(300) == 0
    finally:
        study.kill()
    assert nodes_at_the_gate() == ["head", "head", "second"]

    hidden.rename(policy)
    assert tallgrass("study", file, "--out", bench.path / "local", env=bench.env).returncode == 0
    assert [row["outcome"] for row in bench.rows()] == ["budget"] * 6
    assert (bench.out / "results.csv").read_bytes() == (bench.path / "local/results.csv").read_bytes()


def test_a_study_goes_on_when_the_actor_that_can_halt_it_dies(bench, cluster):
    shutil.copy(SHIPPED_POLICY, bench.path / "policy.safetensors")
    command = [*TALLGRASS, "study", bench.study(STUDY), "--out", bench.out, "--ray", cluster.address]
    study = subprocess.Popen(command, env=cluster.env)
    try:
        wait_until(lambda: any(seed == "1" for seed, _, _ in bench.started()), study)
        cluster.kill("actor")
        bench.gate.touch()
        assert study.wait(300) == 0
    finally:
        study.kill()
    assert [row["outcome"] for row in bench.rows()] == ["budget"] * 6


def test_a_model_stops_a_study_on_ray_which_goes_on_from_its_checkpoints(bench, cluster, serve):
    key = "sk-of-the-driver-1234"
    ours, theirs, env = serve(key=key), cluster.server, cluster.env | {"MY_KEY": key}
    model = f"provider = 'ollama'\nname = '{ours.model}'\naddress = '{ours.address}'\nkey_variable = 'MY_KEY'"
    (bench.path / "ours.toml").write_text(model)
    base = "planner = 'model:ours.toml'\nclock = 'pause'\nmax_frames = 2500"
    file = bench.study(f"seeds = [0]\n[base]\n{base}\n[vary]\nplanner = ['{theirs.spec}']")
    command = ["study", file, "--out", bench.out, "--ray", cluster.address, "--json"]

    ours.faults, ours.always = [None, None], "402"
    stopped = tallgrass(*command, env=env)
    assert stopped.returncode == 1, stopped.stderr
    assert "Insufficient credits" in json.loads(stopped.stdout)["error"]
    assert not list(bench.out.glob("runs/*/crash.json"))

    ours.always = None
    assert tallgrass(*command, env=env).returncode == 0
    rows = bench.rows()
    assert [(row["outcome"], row["planner_address"]) for row in rows] == [
        ("budget", ours.address),
        ("budget", theirs.address),
    ]
    manifest = json.loads((bench.out / "runs" / rows[0]["run"] / "run.json").read_text())
    assert manifest["model_stops"] == {"server": 1}  # it was resumed, and did not start over
    assert manifest["settings"]["planner"] == f"model:{bench.path / 'ours.toml'}"
    written = [path for root in (bench.out, Path(cluster.home)) for path in root.rglob("*") if path.is_file()]
    assert [path for path in written if key.encode() in path.read_bytes()] == []


def test_a_cluster_that_is_not_there_is_refused_before_anything_is_written(bench):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        done = tallgrass("study", bench.study("seeds = [0]"), "--out", bench.out, "--ray", address)
    assert done.returncode == 2 and "No Ray cluster answers" in done.stderr and not bench.out.exists()
