"""Errands: somebody wants a keepsake, and only what people say tells where it is.

Whoever holds a keepsake only chatters until its seeker has asked for it, so talking to everyone once
is not enough. All parts of an errand lie in areas that are open before it is needed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ....bridge.controls import Direction
from ....bridge.facts import Ability, Condition, can, gone, has, knows
from ....bridge.geography import Cell
from ....bridge.story import RouteStep
from ....bridge.subgoals import KnownSubgoal, TalkTo, Use
from ..layout import Kind, asked, settled
from .art import Look, Terrain
from .cast import Cast
from .outdoors import neck
from .plot import Figure, Plot, Port
from .scripts import ask, give, once_set, say, set_flag, take, without
from .tables import SCROLL


@dataclass
class Errands:
    """Builds fetch quests that block the way, out of the areas that are already open."""

    cast: Cast
    settled_areas: list[Plot]  # where holders live
    wilds: list[Plot]  # where things get lost

    def blocker(self, plot: Plot, cell: Cell, facing: Direction, barred: str) -> None:
        """Somebody who stands in the only way to `barred`."""
        wording = self.cast.wording
        figure = plot.add(cell, self.cast.names.person(wording.noun("porter")), Kind.PERSON, Look.ELDER)
        figure.facing = facing
        figure.done_flag = figure.gone_flag = self.cast.new_flag()
        plea = partial(wording.sentence, "blocked", barred=barred)
        reward = say("At last! I will be off, then.")
        self._want(figure, plea, reward, f"clears the way to {barred}", (gone(figure.id),), may_trade=True)

    def bramble(self, port: Port) -> str:
        """Closes the lane, and returns the clue to who can help."""
        cast = self.cast
        port.plot.paint(neck(port), Terrain.BRAMBLE)
        teacher = cast.recruit(self.settled_areas)
        teacher.done_flag = cast.new_flag()
        lesson = say(f"Use the {SCROLL} from your bag on a creature. Then face a bramble and press A.")
        plea = partial(cast.wording.sentence, "teaches", scroll=SCROLL)
        reward = give(cast.items.index(SCROLL)) + lesson
        self._want(teacher, plea, reward, f"gives the {SCROLL}", (has(SCROLL),), may_trade=False)
        teacher.script = once_set(teacher.done_flag, lesson) + teacher.script
        about = f"The {SCROLL} teaches a creature to cut brambles, such as the one {port.plot.where}."
        learn = Use(item=SCROLL, member=0, until=(can(Ability.CUT),))
        self._step(cast.deed("learn:cut", about, learn, (has(SCROLL),), (knows(Ability.CUT),)))
        return cast.wording.sentence("bramble", road=port.plot.name, teacher=teacher, scroll=SCROLL)

    def _step(self, subgoal: KnownSubgoal) -> None:
        self.cast.route.append(RouteStep(subgoal=subgoal))

    def _want(
        self,
        seeker: Figure,
        plea: Callable[..., str],  # of the `item`
        reward: bytes,
        outcome: str,
        gives: Condition,
        may_trade: bool,
        needs: Condition = (),
    ) -> None:
        cast = self.cast
        keepsake = cast.rng.choice(
            [item for item in cast.wording.words["keepsakes"] if item not in cast.items]
        )
        cast.items.append(keepsake)
        number, seeker.asked_flag = cast.items.index(keepsake), cast.new_flag()
        hear = TalkTo(thing=seeker.id, until=(asked(seeker.id),))
        self._step(cast.deed(f"hear:{seeker.id}", f"{seeker} asks for the {keepsake}.", hear, needs))
        clue = self._hide(keepsake, seeker, may_trade)
        seeker.script = (
            set_flag(seeker.asked_flag)
            + without(number, say(plea(item=keepsake), clue))
            + ask(f"Is that the {keepsake}? May I have it?", say("Then we are both stuck."))
            + take(number)
            + reward
            + set_flag(seeker.done_flag)
        )
        bring = TalkTo(thing=seeker.id, until=(settled(seeker.id),))
        about = f"{seeker} {outcome} for the {keepsake}."
        self._step(cast.deed(f"bring:{seeker.id}", about, bring, (*needs, has(keepsake)), gives))

    def _hide(self, keepsake: str, seeker: Figure, may_trade: bool) -> str:
        """Puts the keepsake somewhere, and returns what its seeker says of that."""
        cast, sentence = self.cast, partial(self.cast.wording.sentence, item=keepsake)
        how = cast.rng.choice(["lost", "lent", "rumoured", *["traded"] * (2 * may_trade)])
        if how == "lost":
            place = cast.rng.choice(self.wilds)
            self._step(cast.parcel(place, keepsake))
            return sentence("lost", where=place.where)
        holder = cast.recruit(self.settled_areas)
        chatter, holder.done_flag = holder.script, cast.new_flag()
        handing, needs = give(cast.items.index(keepsake)), (asked(seeker.id),)
        if how == "traded":
            plea = partial(cast.wording.sentence, "trades", seeker=seeker.name, keepsake=keepsake)
            self._want(holder, plea, handing, f"trades the {keepsake}", (has(keepsake),), False, needs)
        else:
            holder.script = say(sentence("handed_over", seeker=seeker.name))
            holder.script += handing + set_flag(holder.done_flag)
            fetch = TalkTo(thing=holder.id, until=(settled(holder.id),))
            about = f"{holder} hands over the {keepsake} once {seeker.name} has asked for it."
            self._step(cast.deed(f"fetch:{holder.id}", about, fetch, needs, (has(keepsake),)))
        done = once_set(holder.done_flag, say("I am glad that is settled."))
        holder.script = done + once_set(seeker.asked_flag, holder.script) + chatter
        if how != "rumoured":
            return sentence("lent", holder=holder)
        gossip = cast.recruit(self.settled_areas)
        rumour = say(sentence("rumour", holder=holder))
        gossip.script = once_set(seeker.asked_flag, rumour) + gossip.script
        return sentence("ask_around", gossip=gossip)
