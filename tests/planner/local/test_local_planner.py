"""`--planner local`: scoring a menu in one pass, loading models, and playing with the shipped one."""

import asyncio
import json
import shutil
import threading
from random import Random

import pytest
import torch
from huggingface_hub import constants
from peft import LoraConfig, get_peft_model
from support.run_checks import assert_bare_pyboy_agrees, events_of
from tallgrass.experiments.api import BadInput, Settings, play, resume
from tallgrass.experiments.study.materials import path_digest, read_files
from tallgrass.experiments.tuning.settings import TuningSettings
from tallgrass.planner.llm.backends.base import Request
from tallgrass.planner.llm.choices import reply_schema
from tallgrass.planner.llm.usage import UsageTracker
from tallgrass.planner.local.client import LocalClient
from tallgrass.planner.local.loading import head_scorer, load_scorer
from tallgrass.planner.local.prompt import MenuPrompt
from tallgrass.planner.local.spec import ADAPTER_WEIGHTS, CARD, SHIPPED_ADAPTER, BaseSpec, read_card
from tallgrass.planner.registry import check_planner
from transformers import Lfm2Config, Lfm2ForCausalLM

from ...cli.conftest import command  # noqa: F401

WORDS = ["go", "to", "talk", "Moss", "Town", "POKé", "<|im_end|>", "12", "(", ")", "take"]


def random_menu(rng):
    def words():
        return " ".join(rng.choices(WORDS, k=rng.randint(1, 9)))

    commands = [words() for _ in range(rng.randint(2, 6))]
    return MenuPrompt(words(), tuple(f"{one} ({words()})" for one in commands)), commands


@torch.inference_mode()
def test_one_pass_scores_each_line_as_a_pass_of_its_own_would(tiny_model):
    scorer = head_scorer(BaseSpec(name=str(tiny_model), layers=2))
    for seed in range(20):
        prompt, _ = random_menu(Random(seed))
        for line, logit in zip(prompt.lines, scorer(prompt).logits, strict=True):
            parts = [f"{prompt.situation}\n\nOption:".lower(), f" {line}\n".lower()]
            first, second = scorer.tokenizer(parts, split_special_tokens=True).input_ids
            assert scorer.model(torch.tensor([first + second])).logits[0, -1, 0].item() == pytest.approx(
                logit.item(), abs=1e-4
            )


@torch.inference_mode()
def test_an_untuned_model_gives_each_command_its_likelihood_as_the_reply(tiny_model):
    scorer = load_scorer(f"local:{tiny_model}")
    tokenizer = scorer.tokenizer
    for seed in range(5):
        prompt, commands = random_menu(Random(seed))
        prefix = scorer._prefix(prompt)
        assert prefix.count(tokenizer.eos_token_id) == 2  # the ends of the two turns, and no game's words
        for text, logit in zip(commands, scorer(prompt, commands).logits, strict=True):
            reply = [*tokenizer(text, split_special_tokens=True).input_ids, tokenizer.eos_token_id]
            loss = scorer.model(
                torch.tensor([prefix + reply]), labels=torch.tensor([[-100] * len(prefix) + reply])
            ).loss
            assert -loss.item() * len(reply) == pytest.approx(logit.item(), abs=1e-3)


def test_an_adapter_from_another_library_is_applied(tiny_model, tmp_path):
    plain, (prompt, commands) = load_scorer(f"local:{tiny_model}"), random_menu(Random(0))
    before = plain(prompt, commands).logits
    lora = LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False)
    get_peft_model(plain.model, lora).save_pretrained(tmp_path)
    loaded = load_scorer(f"local:{tmp_path}")(prompt, commands).logits
    assert torch.allclose(loaded, plain(prompt, commands).logits, atol=1e-3) and not torch.allclose(
        loaded, before
    )


def test_a_template_without_a_system_role_plays(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "chat_template.jinja").write_text(
        "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}"
    )
    assert "scores a menu" in check_planner(f"local:{folder}")


def test_a_model_whose_options_would_see_each_other_is_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_key_value_heads": 2}
    layers = {"num_hidden_layers": 2, "layer_types": ["conv", "full_attention"]}
    torch.manual_seed(0)
    Lfm2ForCausalLM(Lfm2Config(vocab_size=49152, initializer_range=0.3, **sizes, **layers)).save_pretrained(
        folder
    )
    with pytest.raises(BadInput, match="one pass"):
        check_planner(f"local:{folder}")


def test_a_study_tells_models_apart_by_their_files(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    assert path_digest(folder) == path_digest(tiny_model)
    assert {"model.safetensors", "chat_template.jinja"} <= read_files(folder).keys()
    for name in ("model.safetensors", "config.json"):
        before = path_digest(folder)
        (folder / name).write_bytes(b"other")
        assert path_digest(folder) != before


def test_a_withdrawn_pass_is_counted():
    tracker, withdrawn = UsageTracker(), threading.Event()
    client = LocalClient("local", lambda *_: withdrawn.wait(), tracker)
    request = Request([{"role": "user", "content": ""}], reply_schema(["Heal"]), 0)
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(client.generate(request), 0.01))
    withdrawn.set()
    assert [call.error for call in tracker.drain()] == ["cancelled"] and tracker.usage.calls == 1


def test_each_choice_can_be_shown_with_its_score(command, tiny_model):  # noqa: F811
    shown = command(
        "play", "--planner", f"local:{tiny_model}", "--latency", 0, "--max-calls", 3, "--show-choices"
    )[2]
    assert shown.count("Scored ") == 3


def test_without_a_network_or_a_cached_model_it_names_the_explorer(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    with pytest.raises(BadInput, match=r"not on this machine.*cannot be reached.*--planner explorer"):
        play(Settings(planner="local"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda folder: shutil.rmtree(folder), "no folder"),
        (lambda folder: [path.unlink() for path in folder.iterdir()], "no model and no adapter"),
        (lambda folder: (folder / CARD).unlink(), "lacks its tallgrass.json"),
        (lambda folder: (folder / CARD).write_text('{"format_version": 2}'), "later Tallgrass"),
        (
            lambda folder: (folder / ADAPTER_WEIGHTS).rename(folder / "adapter_model.bin"),
            "has no adapter_model.safe",
        ),
        (lambda folder: (folder / ADAPTER_WEIGHTS).write_bytes(b"cut"), "cannot be loaded"),
    ],
)
def test_a_damaged_adapter_is_refused_with_the_cause(tmp_path, damage, words):
    damage(folder := shutil.copytree(SHIPPED_ADAPTER, tmp_path / "adapter"))
    with pytest.raises(BadInput, match=words):
        check_planner(f"local:{folder}")


@pytest.mark.parametrize(
    "option", [{"interface": "tools"}, {"screenshots": True}, {"battle": "model"}, {"knowledge": "guide"}]
)
def test_what_it_cannot_do_is_refused(tiny_model, tmp_path, option):
    with pytest.raises(BadInput, match=f"--{next(iter(option))}"):
        play(Settings(planner=f"local:{tiny_model}", **option), tmp_path)


def test_the_shipped_adapter_is_small_and_comes_from_the_default_command():
    card = read_card(SHIPPED_ADAPTER)
    assert sum(path.stat().st_size for path in SHIPPED_ADAPTER.iterdir()) < 10e6
    assert TuningSettings.model_validate(card.tuning["settings"]) == TuningSettings()
    assert (card.tuning["files"], card.tuning["start"]) == ([], None)


def test_the_shipped_model_wins_a_badge_with_no_story_and_the_run_resumes_and_replays(tmp_path):
    options = {"knowledge": "none", "until": "badge-1", "seed": 40, "latency": 0}
    run = tmp_path / "run"
    assert play(Settings(planner="local", max_calls=5, **options), run).outcome == "budget"
    summary = resume(run, max_calls=50)
    assert (summary.outcome, summary.interface, summary.model_cost) == ("reached", "menu", 0)
    assert summary.decisions["planner"] and not summary.decisions["fallback"]
    for call in events_of(run, "model_call"):
        assert list(call["scores"]) == call["reply_schema"]["properties"]["choice"]["enum"]
        assert sum(call["scores"].values()) == pytest.approx(1, abs=0.01)
    assert "planner" in json.loads((run / "run.json").read_text())["policy_sha256"]
    assert_bare_pyboy_agrees(run)
    again = play(Settings(planner=f"replay:{run}", **options), tmp_path / "again")
    assert again.wram_sha256 == summary.wram_sha256


@pytest.mark.parametrize("spec", ["olama:smollm2", "Local:mine", "antropic:claude"])
def test_a_misspelt_provider_is_not_taken_for_a_module(spec):
    with pytest.raises(BadInput, match="There is no planner"):
        check_planner(spec)
