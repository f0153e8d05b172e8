import json
import zipfile

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save
from tallgrass.bridge.io.errors import BadInput
from tallgrass.executor.navigation.walkers import SHIPPED_POLICY, make_walker
from tallgrass.executor.navigation.weights import FORM, load_weights
from tallgrass.executor.training.curriculum import SHIPPED_CURRICULA, load_curriculum, parse_curriculum

KIND, VERSIONS = FORM.kind, FORM.versions
GOOD = SHIPPED_POLICY.read_bytes()
WEIGHTS = load_weights(SHIPPED_POLICY)
BIAS = WEIGHTS["action_bias"]

SPOILT = {
    "empty": (b"", "it is empty"),
    "cut in the header": (GOOD[:50], "truncated"),
    "cut in the tensors": (GOOD[:-1], "truncated"),
    "text": (b"version https://git-lfs.github.com/spec/v1\n", "not safetensors"),
    "foreign": (save({"embedding": BIAS}), "some other model"),
    "other kind": (save(WEIGHTS, {"kind": "tallgrass.battle"}), "it holds tallgrass.battle"),
    "newer": (save(WEIGHTS, {"kind": KIND, **VERSIONS, "format_version": "9"}), "format version is 9"),
    "other observations": (
        save(WEIGHTS, {"kind": KIND, **VERSIONS, "observation_version": "0"}),
        "observation version is 0",
    ),
    "incomplete": (FORM.encode({"action_bias": BIAS}), "lacks the tensor pair_weight"),
    "misshapen": (FORM.encode(WEIGHTS | {"action_bias": BIAS[:2]}), r"action_bias is F32 \(2,\)"),
    "halved": (FORM.encode(WEIGHTS | {"action_bias": BIAS.astype(np.float16)}), "action_bias is F16"),
    "diverged": (FORM.encode(WEIGHTS | {"action_bias": BIAS * np.nan}), "not finite"),
    "one bit flipped": (GOOD[:-4] + bytes([GOOD[-4] ^ 1]) + GOOD[-3:], "checksum"),
}


@pytest.mark.parametrize("case", SPOILT)
def test_a_spoilt_file_is_refused_with_the_cause(tmp_path, case):
    content, cause = SPOILT[case]
    path = tmp_path / "my policy é.safetensors"
    path.write_bytes(content)
    with pytest.raises(BadInput, match=f"my policy é.*{cause}"):
        make_walker(str(path), 0)


def test_an_sb3_archive_is_refused_unopened(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("policy.pth", b"pickled")
    with pytest.raises(BadInput, match="zip archive"):
        make_walker(str(tmp_path / "model.zip"), 0)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(BadInput, match="no policy file"):
        make_walker(str(tmp_path / "absent"), 0)


@pytest.mark.parametrize("curriculum", SHIPPED_CURRICULA.values(), ids=list(SHIPPED_CURRICULA))
def test_a_shipped_policy_came_from_the_shipped_curriculum(curriculum):
    with safe_open(curriculum.with_name("policy.safetensors"), "numpy") as file:
        trained_on = json.loads(file.metadata()["curriculum"])
    assert parse_curriculum(trained_on) == load_curriculum(curriculum)
