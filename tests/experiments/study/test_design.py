"""Study files: their arms, and their mistakes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tallgrass.bridge.io.errors import BadInput
from tallgrass.experiments.settings import Settings
from tallgrass.experiments.study.design import Study, load_study, ready_made
from tallgrass.experiments.study.jobs import plan_jobs


def labels(**study):
    return [arm.label for arm in Study("", [0], **study).arms]


def test_one_factor_changes_at_a_time():
    vary = {"feedback": ["full", "none"], "no_fallback": [True]}
    assert labels(vary=vary) == ["base", "feedback=none", "no_fallback=true"]
    assert labels(base={"feedback": "none"}, vary=vary) == ["base", "feedback=full", "no_fallback=true"]


def test_a_grid_has_every_cell_and_the_base_first():
    assert labels(
        design="grid", vary={"feedback": ["none", "full"], "latency": [5, 9]}, base={"latency": 9}
    ) == [
        "feedback=full, latency=9",
        "feedback=none, latency=5",
        "feedback=none, latency=9",
        "feedback=full, latency=5",
    ]


def test_a_twin_is_a_run_of_its_own():
    base, twin = plan_jobs(Study("", [0], vary={"feedback": ["full", "full"]}))
    assert (twin.arm.label, twin.settings) == ("base #2", base.settings)
    assert twin.name != base.name and twin.key != base.key


def test_recipes_are_those_that_stored_studies_have():
    """A new option must stay out of them at its default, or no finished study would open."""
    vary = {"planner": ["ollama:tiny:latest", "flat:ollama:tiny:latest"]}
    jobs = plan_jobs(Study("", [0], {"clock": "pause", "max_frames": 900, "battle": "rules"}, vary))
    assert [job.recipe[:16] for job in jobs] == ["c1bf109fe1836eb1", "92d9d78615c2ff97", "4fc1aa93d91bc3a6"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[vary]\nfeedback = ['some']", ["vary.feedback", "'full', 'status' or 'none'"]),
        ("[vary]\nfeedbak = ['none']", ["vary.feedbak", "mean feedback", "knowledge"]),
        ("[vary]\nfeedback = 'none'", ["vary.feedback", "list"]),
        ("[vary]\nfeedback = []", ["vary.feedback", "one or more"]),
        ("[vary]\nfeedback = [['none']]", ["vary.feedback", "one word"]),
        ("[vary]\nplanner = ['oracle']", ["vary.planner", "explorer, walkthrough, random"]),
        ("[vary]\nplanner = ['flat:ppo']", ["vary.planner", "flat:ppo:STEPS"]),
        ("[vary]\nexecutor = ['a-star']", ["vary.executor", "learned, pixels, astar, random"]),
        ("[vary]\nbattle = ['clever']", ["vary.battle", "learned, search, rules"]),
        ("[vary]\nbattle = ['model']", ["battle=model", "needs a served model"]),
        ("[vary]\nmax_frames = [1, 2]", ["vary.max_frames", "share"]),
        ("[vary]\ndrop_presses = [2]", ["vary.drop_presses", "less than or equal to 1"]),
        ("[vary]\nno_fallback = ['maybe']", ["vary.no_fallback", "true or false"]),
        ("[base]\nmax_frames = true", ["base.max_frames", "integer"]),
        ("[base]\nseed = 3", ["base.seed", "seeds = [...]"]),
        ("[base]\nuntil = 'badge-4'", ["base.until", "badge-3, champion"]),
        ("[base]\ncartridge = 'gone.gb'", ["base.cartridge", "gone.gb"]),
        ("[base]\nstate = 'gone@starter'", ["base.state", "no run"]),
        ("design = 'latin'", ["design", "one-at-a-time, grid"]),
        ("format_version = 2", ["format_version"]),
        ("[varry]", ["varry", "mean vary"]),
        ("[vary", ["not TOML", "line"]),
        ("title = " + "[" * 5000, ["not TOML"]),
        (f"design = 'grid'\n[vary]\nlatency = {[*range(20)]}\nadvisor_calls = {[*range(20)]}", ["100 arms"]),
    ],
    ids=lambda case: str(case)[:40],
)
def test_a_mistake_names_its_key_and_what_is_allowed(bench, text, words):
    with pytest.raises(BadInput) as error:
        plan_jobs(load_study(bench.study(f"seeds = [0]\n{text}\n")))
    assert [word for word in words if word not in str(error.value)] == []


@pytest.mark.parametrize(
    "seeds", ["", "seeds = []", "seeds = 3", "seeds = [1, 1]", "seeds = [-1]", "seeds = [true]"]
)
def test_seeds_are_distinct_whole_numbers(bench, seeds):
    with pytest.raises(BadInput, match="seeds"):
        load_study(bench.study(seeds))


def test_a_file_saved_on_windows_means_the_same(bench):
    file = bench.study("seeds = [0]\n[vary]\nfeedback = ['none']\n")
    clean = load_study(file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_study(file) == clean


@pytest.mark.parametrize("name", ready_made())
def test_ready_made_studies_have_arms_to_compare(name):
    assert len(load_study(name).arms) > 2


VALUES = st.one_of(st.text(max_size=8), st.integers(), st.floats(), st.booleans(), st.lists(st.integers()))
KEYS = st.sampled_from(list(Settings.model_fields))


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.dictionaries(KEYS, VALUES, max_size=1), st.dictionaries(KEYS, st.lists(VALUES, max_size=3), max_size=2)
)
def test_any_table_is_refused_or_gives_distinct_arms(base, vary):
    try:
        found = labels(base=base, vary=vary)
    except BadInput:
        return
    assert len(set(found)) == len(found)
