"""Studies of served models: the check before the start, stops, model files, and who decided."""

import json
import re
import shutil
import threading

import pytest
from support.run_checks import contents_of
from support.servers import PROMPT_TOKENS, REPLY_TOKENS, AnthropicServer, OpenAIServer, Refusal
from tallgrass.bridge.io.errors import BadInput
from tallgrass.cli.main import app
from tallgrass.experiments.study.design import Study, load_study
from tallgrass.experiments.study.jobs import plan_jobs
from tallgrass.experiments.study.running import run_study
from typer.testing import CliRunner

SHORT = {"clock": "pause", "executor": "astar", "max_frames": 1500}


def model_file(path, server, more=""):
    path.write_text(
        f"provider = '{server.provider}'\nname = '{server.model}'\naddress = '{server.address}'\n{more}"
    )
    return f"model:{path.name}"


def command(bench, text, *options):
    base = "".join(f"{key} = {value!r}\n" for key, value in SHORT.items())
    file = bench.study(text.replace("[base]\n", f"[base]\n{base}"))
    return CliRunner().invoke(app, ["study", str(file), "--out", str(bench.out), *options])


@pytest.mark.parametrize("options", [{"planner": "{}"}, {"planner": "flat:{}"}, {"advisor": "{}"}])
def test_a_server_that_refuses_every_call_is_refused_before_anything_is_played(bench, serve, options):
    server = serve()
    server.always = "400"
    vary = {key: [spec.format(server.spec)] for key, spec in options.items()}
    with pytest.raises(BadInput, match=r"vary\..*this account may not use this model"):
        run_study(Study("", range(7), SHORT | {"planner": "random"}, vary), bench.out)
    assert len(server.requests) == 1 and not bench.out.exists()


def test_each_model_and_its_settings_are_checked_once_and_only_for_unfinished_runs(
    bench, serve, no_workers, no_report
):
    server = serve()
    vary = {"feedback": ["none"], "temperature": [0.9]}
    study = Study("", [0, 1], SHORT | {"planner": server.spec, "max_frames": 600}, vary)
    run_study(study, bench.out)
    calls = sum(int(row["model_calls"]) for row in bench.rows())
    assert len(server.requests) == calls + 2
    run_study(study, bench.out)
    assert len(server.requests) == calls + 2


def test_a_server_that_refuses_every_call_of_a_run_is_not_called_faster_than_the_base(
    bench, serve, no_workers
):
    server = serve()
    server.faults, server.always = [None], "400"  # it passes the check
    base = "planner = 'random'\nplanner_fallback = 'explorer'\nuntil = 'starter'"
    text = f"seeds = {[*range(7)]}\n[base]\n{base}\n[vary]\nplanner = ['{server.spec}']"
    done = command(bench, text)
    why = "No verdict: 100.0% of its decisions were not its planner's (fallback"
    assert done.exit_code == 0 and why in done.stdout and "Faster" not in done.stdout
    report = (bench.out / "report.html").read_text()
    assert why.replace("'", "&#39;") in report and "Faster than" not in report
    assert all(row["planner_plans"] == "0" != row["fallback_plans"] for row in bench.rows()[7:])

    arm = json.loads(command(bench, text, "--json").stdout)["arms"][1]
    assert arm["no_verdict"] in arm["against_base"]["verdict"] and not arm["against_base"]["distinct"]
    assert arm["decisions"]["fallback"] > 0 == arm["decisions"]["planner"]


@pytest.mark.parametrize("flat", ["", "flat:"])
def test_a_study_whose_model_stops_answering_stops_and_goes_on_later(bench, serve, no_report, flat):
    server = serve()
    server.faults, server.always = [None, None], Refusal(402, "No credit \x1b[31mleft")
    text = f"seeds = [0, 1]\n[base]\n[vary]\nplanner = ['{flat}{server.spec}']"
    done = command(bench, text, "--workers", "1", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["finished"], result["arms"]) == (1, 1, [])
    assert "No credit" in result["error"] and "No credit" in done.stderr and "\x1b" not in done.stderr
    assert not list(bench.out.glob("runs/*/crash.json")) and len(list(bench.out.glob("runs/*"))) == 2
    first = contents_of(bench.out / "runs/00-base-seed0")

    serve(key="a-key-that-came-later")  # at another address; the fork server knows of neither
    result = json.loads(command(bench, text, "--json").stdout)
    assert (result["played"], result["error"]) == (3, None)
    assert {row["outcome"] for row in bench.rows()} == {"budget"}
    assert contents_of(bench.out / "runs/00-base-seed0") == first


def test_unusable_replies_stop_a_study_with_advice_that_works(bench, serve, no_report):
    server = serve()
    server.faults, server.always = [None], "not JSON"
    vary = {"planner": [server.spec]}
    error = run_study(Study("", [0], SHORT, vary), bench.path / "first", workers=1).error
    assert "no usable reply" in error and "--set planner_fallback=explorer" in error and "--reuse" in error

    study = Study("", [0], SHORT | {"planner_fallback": "explorer"}, vary)
    result = run_study(study, bench.out, reuse=[bench.path / "first"])
    assert (result.reused, result.played) == (1, 1) and result.arms[1].no_verdict


def test_one_study_compares_servers_and_shows_their_tokens_and_cost(bench, serve, no_workers, monkeypatch):
    key = "sk-ant-a-secret-1234"
    priced, silent = serve(OpenAIServer, key=key), serve(OpenAIServer, model="=<b>tiny")
    claude = serve(AnthropicServer, key=key)
    silent.reports_usage = False
    monkeypatch.setenv("MY_KEY", key)
    more = "key_variable = 'MY_KEY'\nprices = {prompt = 1000.0, reply = 2000.0}"
    file = model_file(bench.path / "priced.toml", priced, more)
    planners = [file, f"flat:{file}", silent.spec, claude.spec]
    study = Study("", [0], SHORT | {"advisor": file, "max_calls": 3}, {"planner": planners}, home=bench.path)
    run_study(study, bench.out)

    base, *rows = bench.rows()
    assert (base["planner_name"], base["advisor_address"], base["tokens"]) == ("", priced.address, "0")
    assert [(row["planner_provider"], row["planner_address"], row["planner_name"]) for row in rows] == [
        *[("openai", priced.address, priced.model)] * 2,
        ("openai", silent.address, "'=<b>tiny"),
        ("anthropic", claude.address, claude.model),
    ]
    assert all(row["planner_plans"] == row["model_calls"] != "0" for row in rows)
    calls = int(rows[0]["model_calls"])
    assert int(rows[0]["tokens"]) == calls * (PROMPT_TOKENS + REPLY_TOKENS)
    assert float(rows[0]["cost_usd"]) == pytest.approx(calls * (PROMPT_TOKENS + 2 * REPLY_TOKENS) / 1000)
    assert (rows[2]["tokens"], rows[2]["cost_usd"]) == ("", "")

    report = (bench.out / "report.html").read_text()
    assert silent.address in report and "<b>tiny" not in report
    cells = re.sub(r"</td>|(?<=<td) [^>]*", "", report)
    assert re.search(r"&lt;b&gt;tiny(\s*<td>[\d,.]+)+\s*<td>unknown\s*<td>unknown", cells)
    files = [path for path in bench.out.rglob("*") if path.is_file()]
    assert [path for path in files if key.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(("had_tools", "is_older"), [(True, False), (False, False), (False, True)])
def test_an_arm_keeps_the_interface_that_it_began_with(
    bench, serve, no_workers, no_report, had_tools, is_older
):
    study = Study(
        "", [0, 1], SHORT | {"planner": serve(tools=had_tools).spec, "max_calls": 1, "battle": "rules"}
    )
    run_study(study, bench.out)
    shutil.rmtree(bench.out / "runs/00-base-seed1")
    if is_older:
        manifest = json.loads((bench.out / "study.json").read_text())
        del manifest["interfaces"]
        (bench.out / "study.json").write_text(json.dumps(manifest))
    server = serve(tools=True)
    assert run_study(study, bench.out).played == 1
    assert [row["planner_interface"] for row in bench.rows()] == ["tools" if had_tools else "menu"] * 2
    assert [bool(request.get("tools")) for request in server.requests] == [had_tools] * 2


def test_a_study_from_before_runs_recorded_their_models_still_opens(bench, serve, no_workers, no_report):
    server = serve()
    study = Study("", [0], SHORT | {"planner": f"flat:{server.spec}", "max_calls": 2})
    run_study(study, bench.out)
    run = bench.out / "runs/00-base-seed0"

    def without(text, *keys):
        return {key: value for key, value in json.loads(text).items() if key not in keys}

    manifest, summary, events = (run / name for name in ("run.json", "summary.json", "events.jsonl"))
    manifest.write_text(json.dumps(without(manifest.read_text(), "models", "start_wait_frames")))
    summary.write_text(
        json.dumps(without(summary.read_text(), "stopped_by", "model_cost") | {"decisions": {}})
    )
    unreported = {"prompt_tokens": 0, "reply_tokens": 0}
    lines = (without(line, "cost", "address") | unreported for line in events.read_text().splitlines())
    events.write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    assert run_study(study, bench.out).played == 0
    [row] = bench.rows()
    assert (row["planner_plans"], row["planner_name"]) == ("2", server.model)
    assert row["planner_address"] == row["tokens"] == row["cost_usd"] == ""


def test_a_model_file_counts_by_its_model_and_not_by_its_address_or_price(bench, serve):
    one, other = serve(OpenAIServer), serve(OpenAIServer)

    def recipes(*planners):
        return [job.recipe for job in plan_jobs(Study("", [0], {}, {"planner": planners}, home=bench.path))][
            1:
        ]

    file = bench.path / "a.toml"
    first = recipes(model_file(file, one))
    assert recipes(model_file(file, other, "prices = {prompt = 1.0, reply = 1.0}  # dearer")) == first
    assert recipes(model_file(file, one, "temperature = 0.1")) != first
    spec, namesake = model_file(file, one), model_file(bench.path / "b.toml", other)
    assert recipes(namesake) == first
    assert len({*recipes(spec, namesake, f"flat:{spec}")}) == 3
    with pytest.raises(BadInput, match=r"vary\.planner.*gone\.toml"):
        recipes("model:gone.toml")


def test_a_typed_model_file_counts_from_the_current_folder(bench, serve, monkeypatch):
    (here := bench.path / "here").mkdir()
    monkeypatch.chdir(here)
    spec = model_file(here / "a.toml", serve())
    done = command(bench, "seeds = [0]", "--set", f"planner=flat:{spec}", "--dry-run", "--json")
    assert json.loads(done.stdout)["runs"][0]["planner"] == f"flat:model:{here / 'a.toml'}"


def test_an_interrupted_check_makes_no_call(bench, serve):
    server, stop = serve(), threading.Event()
    stop.set()
    assert run_study(Study("", [0], {"planner": server.spec}), bench.out, stop=stop).finished == 0
    assert server.requests == []


def test_both_controls_stand_beside_the_models():
    assert [arm.value("planner") for arm in load_study("models").arms[:2]] == ["random", "hints"]
