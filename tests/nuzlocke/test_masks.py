"""Subgoals that the rules refuse before any button is pressed."""

from types import SimpleNamespace

from drawn_world import area, atlas, thing
from tallgrass.behavior_trees.nuzlocke.masks import rule_violation
from tallgrass.bridge.geography import Position, Specimen, ThingKind
from tallgrass.bridge.snapshot import Limits, Mode, Snapshot
from tallgrass.bridge.subgoals import Catch


def test_a_standing_creature_may_be_caught_only_as_its_areas_first_encounter():
    wolf = thing("field/wolf", 1, 0, ThingKind.CREATURE, party=(Specimen("Wolf", 20),))

    def violation(*spent):
        now = Snapshot(Mode.FREE, Position("field", 0, 0), limits=Limits(True, spent=frozenset(spent)))
        game = SimpleNamespace(
            snapshot=lambda: now, rulebook=None, atlas=atlas(area("field", "..", things=(wolf,)))
        )
        return rule_violation(Catch(species=("Wolf",), thing=wolf.id), game)

    assert violation("town") is None
    assert "first encounter has been" in violation("field")
