"""Model files, addresses and keys."""

import pytest
from support.servers import MODEL, AnthropicServer, OllamaServer, OpenAIServer
from support.toy_world import play
from tallgrass.bridge.events import ModelCall
from tallgrass.bridge.io.errors import BadInput
from tallgrass.planner.llm.config import load_config
from tallgrass.planner.runtime.controls import planner_status

KEY = "sk-made-up-0123456789abcdef"
PROTOCOLS = [OllamaServer, OpenAIServer, AnthropicServer]
HEAD = 'provider = "openai"\nname = "tiny"\naddress = "http://127.0.0.1:1/v1"\n'  # only ever read


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", newline="\n"):
        (path := tmp_path / "my modèle.TOML").write_text(text, encoding, newline=newline)
        return f"model:{path}"

    return save


def naming(server):
    return f'provider = "{server.provider}"\nname = "{server.model}"\naddress = "{server.address}"\n'


def test_a_file_from_notepad_sets_the_server_the_settings_and_the_prices(serve, saved, monkeypatch):
    server, _usual = serve(OpenAIServer, key=KEY), serve(OpenAIServer)
    monkeypatch.setenv("MY_KEY", f"{KEY}\r\n")
    rest = """key_variable = "MY_KEY"  # café
temperature = 1
thinking = false
reply_tokens = 900

[prices]
prompt = 2
reply = 10.0

[extra]
top_k = 20
"""
    _, planner_runner = play(150, saved(naming(server) + rest, "utf-8-sig", "\r\n"))
    wanted = {"temperature": 1, "reasoning_effort": "none", "max_tokens": 900, "top_k": 20}
    assert server.requests[0].items() >= wanted.items()
    assert planner_runner.usage.cost == pytest.approx(2 * (9 * 2 + 3 * 10) / 1e6)


def test_options_override_the_file(serve, saved):
    spec = saved(naming(serve(thinks=True)) + 'temperature = 1\nthinking = "high"\nreply_tokens = 900\n')
    (call,) = play(50, spec, temperature=0, thinking="off")[0].logged(ModelCall)
    assert call.settings.items() >= {"temperature": 0, "think": False, "num_predict": 900}.items()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no valid provider: it is missing"),
        (HEAD + "temprature = 1", "unknown key temprature. The keys are: .*temperature"),
        (HEAD + "[prices]\nprompt = 1\nreply = 1\ntemperature = 1", r"temperature .* above \[prices\]"),
        ('provider = "OpenAI"\nmodel = "x"', "unknown key model.*no valid provider.*no valid name"),
        (HEAD + "[prices]\ninput = 1", "unknown key prices.input. The keys are: prompt, reply"),
        (HEAD + 'temperature = "0.5"', "no valid temperature"),
        (HEAD + "temperature = nan", "no valid temperature"),
        (HEAD + 'thinking = "lots"', "no valid thinking: .*'high'"),
        (HEAD + "format_version = 2", "no valid format_version"),
        (HEAD.replace('"openai"', '"gemini"'), "no valid provider: .*'openai'"),
        (HEAD.replace('"tiny"', "“tiny”"), "not TOML: .*line 2"),
        (HEAD + f'api_key = "{KEY}"', "api_key.*key_variable"),
        (HEAD + f'key_variable = "{KEY}"', "`key_variable` .* is not set"),
        (HEAD + f"key_variable = {KEY}", "not TOML"),
        (HEAD + KEY, "not TOML"),
        (HEAD + f'[extra]\ntop_k = 20\napi_key = "{KEY}"', "extra.api_key.*key_variable"),
        (HEAD + f'[extra.headers]\nAuthorization = "Bearer {KEY}"', "Authorization.*key_variable"),
        (HEAD + '[extra]\ntop_k = 20\nkey_variable = "MY_KEY"', r"key_variable .* above \[extra\]"),
        (HEAD.replace("/v1", f"/v1?key={KEY}"), "no password or key"),
        (HEAD.replace("//", f"//me:{KEY}@"), "no password or key"),
    ],
    ids=lambda value: value.splitlines()[-1][:30] if value else "empty",
)
def test_a_mistake_in_a_file_is_named_and_no_key_is_quoted(saved, text, words):
    with pytest.raises(BadInput, match=words) as refusal:
        load_config(saved(text))
    assert "my modèle.TOML" in str(refusal.value)
    assert KEY[3:] not in str(refusal.value)


def test_fields_that_only_sound_like_a_key_are_passed_on(saved):
    config = load_config(saved(HEAD + '[extra]\nprompt_cache_key = "run"\nmin_tokens = 2\nstop_token = "x"'))
    assert list(config.extra) == ["prompt_cache_key", "min_tokens", "stop_token"]


def test_a_file_that_cannot_be_read_is_refused(saved, tmp_path):
    with pytest.raises(BadInput, match="Save it as UTF-8"):
        load_config(saved(HEAD, "utf-16"))
    with pytest.raises(BadInput, match="cannot be read"):
        load_config(f"model:{tmp_path}/absent.toml")


@pytest.mark.parametrize(
    "url", ["", "127.0.0.1:1", "http://me:hunter2@127.0.0.1:1/v1", "http://127.0.0.1:port", "http://[::1"]
)
def test_a_bad_address_is_refused_without_being_shown(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    with pytest.raises(BadInput, match="Set OPENAI_BASE_URL") as refusal:
        load_config(f"openai:{MODEL}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_the_usual_key_goes_to_the_usual_address_and_not_to_a_files(serve, saved, kind):
    other, usual = serve(kind), serve(kind, key=KEY)
    play(50, usual.spec)
    play(50, saved(naming(other)))
    assert ([key.removeprefix("Bearer ") for key in usual.keys], other.keys) == ([KEY], [None])


@pytest.mark.parametrize("kind", PROTOCOLS)
def test_a_key_that_the_server_echoes_is_never_kept(serve, kind):
    server = serve(kind, key=KEY)
    server.faults = ["key in error", "part of key", "key in reply"]
    world, planner_runner = play(250, server.spec, planner_fallback="explorer")
    kept = f"{world.events} {planner_runner.state()} {planner_status(planner_runner)}"
    assert ["[key]" in (call.error or call.reply) for call in world.logged(ModelCall)] == [True] * 3
    assert KEY[:8] not in kept
    assert KEY[-4:] not in kept
