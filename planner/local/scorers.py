"""Scoring every option of a menu in one forward pass.

The tokens are a shared prefix and then one branch for each option. A branch attends to the prefix and to
itself, and its positions go on from the prefix's, so each is computed as if it were the only one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple, Protocol

import torch
from jinja2 import TemplateError
from torch import Tensor

from .prompt import SYSTEM, MenuPrompt

MAX_TOKENS = 8192  # in one pass; a menu has about 400


class MenuScores(NamedTuple):
    """A logit for each option, and how many tokens were read."""

    logits: Tensor
    tokens: int


class Scorer(Protocol):
    """A model that scores a menu. `commands` has the command of each of the prompt's lines."""

    def __call__(self, prompt: MenuPrompt, commands: Sequence[str]) -> MenuScores: ...


@dataclass(frozen=True)
class HeadScorer:
    """A tuned model, whose head gives an option's score at the end of its line."""

    model: Any  # for token classification, with one label
    tokenizer: Any

    def __call__(self, prompt: MenuPrompt, commands: Sequence[str] = ()) -> MenuScores:
        # Some games speak in capitals, and a name must have the same tokens in a speech and on the menu.
        texts = [f"{prompt.situation}\n\nOption:", *(f" {line}\n" for line in prompt.lines)]
        prefix, *branches = self.tokenizer([text.lower() for text in texts], **_AS_TEXT).input_ids
        ends = [len(prefix) + end - 1 for end in accumulate(map(len, branches))]
        logits = self.model(**pack(prefix, branches, self.model)).logits
        return MenuScores(logits[0, ends, 0].float(), ends[-1] + 1)


@dataclass(frozen=True)
class LikelihoodScorer:
    """Any causal language model. An option's score is the log-probability of its command as the reply."""

    model: Any
    tokenizer: Any

    def __call__(self, prompt: MenuPrompt, commands: Sequence[str]) -> MenuScores:
        tokenizer, prefix = self.tokenizer, self._prefix(prompt)
        replies = [[*ids, tokenizer.eos_token_id] for ids in tokenizer(list(commands), **_AS_TEXT).input_ids]
        # Each branch begins with the prefix's last token, so that it predicts all of its reply.
        branches = [[prefix[-1], *reply[:-1]] for reply in replies]
        targets = torch.tensor([*chain(*replies)], device=self.model.device)
        logits = self.model(**pack(prefix[:-1], branches, self.model), logits_to_keep=len(targets)).logits
        log_probs = logits[0].float().log_softmax(1).gather(1, targets[:, None])
        totals = [part.sum() for part in log_probs.split([len(reply) for reply in replies])]
        return MenuScores(torch.stack(totals), len(prefix) - 1 + len(targets))

    def _prefix(self, prompt: MenuPrompt) -> list[int]:
        tokenizer, text = self.tokenizer, prompt.text
        if not tokenizer.chat_template:
            return tokenizer(f"{text}\n\nThe best option:\n", split_special_tokens=True).input_ids
        for special in tokenizer.all_special_tokens:  # a game's words must not end the user's turn
            text = text.replace(special, " ")
        render = partial(
            tokenizer.apply_chat_template,
            add_generation_prompt=True,
            enable_thinking=False,
            return_dict=False,
        )
        try:
            return render([{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}])
        except TemplateError:  # some have no system role
            return render([{"role": "user", "content": f"{SYSTEM}\n\n{text}"}])


_AS_TEXT = {"add_special_tokens": False, "split_special_tokens": True}


@torch.inference_mode()
def keeps_branches_apart(model: Any) -> bool:
    """Whether a branch's output ignores the one before. Recurrent and convolutional layers obey no mask."""
    prefix, first, second = [100, 200], [300, 400], [500, 600]
    after, alone = (model(**pack(prefix, one, model)).logits[0, -1] for one in ([first, second], [second]))
    return torch.allclose(after, alone, atol=0.01)


def pack(prefix: Sequence[int], branches: Sequence[Sequence[int]], model: Any) -> dict[str, Any]:
    """A model's arguments for a prefix and its branches. Raises ValueError past `MAX_TOKENS`."""
    ids = [*prefix, *chain(*branches)]
    if len(ids) > MAX_TOKENS:
        raise ValueError(f"the prompt has {len(ids):,} tokens, and the limit is {MAX_TOKENS:,}")
    positions = [*range(len(prefix)), *(len(prefix) + at for one in branches for at in range(len(one)))]
    owner = torch.arange(1 + len(branches)).repeat_interleave(
        torch.tensor([len(prefix), *map(len, branches)])
    )
    visible = ((owner[:, None] == owner) | (owner == 0)).tril()
    mask = torch.where(visible, 0, torch.finfo(model.dtype).min).to(model.dtype)
    tensors = {
        "input_ids": torch.tensor([ids]),
        "position_ids": torch.tensor([positions]),
        "attention_mask": mask[None, None],
    }
    return {name: tensor.to(model.device) for name, tensor in tensors.items()} | {"use_cache": False}
