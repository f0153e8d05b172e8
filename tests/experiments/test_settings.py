"""The defaults of a run's options."""

import pytest
from tallgrass.experiments.settings import Settings
from tallgrass.experiments.study.design import Study


@pytest.mark.parametrize(
    ("options", "battler"),
    [
        ({}, "learned"),
        ({"rules": "nuzlocke"}, "search"),
        ({"rules": "nuzlocke", "battle": "learned"}, "learned"),
    ],
)
def test_the_default_battler_goes_by_the_rules(options, battler):
    assert Settings(**options).battle == battler
    base, other = Study("", [0], options, {"battle": ["rules", battler]}).arms
    assert (base.value("battle"), other.value("battle")) == (battler, "rules")


def test_an_arm_with_other_rules_keeps_the_base_s_battler():
    arms = Study("", [0], {}, {"rules": ["nuzlocke"]}).arms
    assert [Settings(**arm.options).battle for arm in arms] == ["learned", "learned"]
