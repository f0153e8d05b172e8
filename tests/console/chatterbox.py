"""A planner that gets nowhere: it talks to one person for ever, and repeats what the operator last said."""

from tallgrass.bridge.subgoals import TalkTo
from tallgrass.planner.base import Decision


class Chatterbox:
    def __init__(self, briefing):
        self.things = briefing.atlas.things.values()

    def decide(self, situation):
        here = situation.snapshot.position.area
        person = next(one for one in self.things if one.position.area == here and one.kind == "person")
        told = [remark.text for _, remark in situation.journal.remarks if remark.source == "operator"]
        return Decision(TalkTo(thing=person.id), f"I was told: {told[-1]}" if told else "Once more.")

    def observe(self, outcome):
        pass

    def state(self):
        return {}

    def restore(self, state):
        pass
