"""Generating quiz questions.

The explorer plays a world with no prior knowledge. Its decision points become questions, and the world's
backbone (quest graph) gives the right answers.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

from ...bridge.creatures import ItemRole
from ...bridge.events import Event, SubgoalChosen
from ...bridge.facts import has
from ...bridge.geography import Thing
from ...bridge.mechanics.grinding import fully_healed
from ...bridge.mechanics.party_health import strongest
from ...bridge.outcomes import Cause, Outcome
from ...bridge.story import Deed
from ...bridge.subgoals import GoTo, Heal, Subgoal, TalkTo, Train, Use
from ...envs.emulator.machine import Emulator
from ...games.cartridge import load_cartridge
from ...planner.base import Knowledge
from ...planner.memory.graph import world_id
from ...planner.memory.leads import mentions
from ...planner.options.listing import menu
from ...planner.options.world import deed_options
from ..agent import assemble_agent
from ..run.loop import AgentController, main_loop
from ..run.records import RunOutcome
from ..settings import Settings
from .quiz_questions import QuestionKind, QuizQuestion, world_of

EACH_KIND = 10  # questions a world, at most
MAX_FRAMES = 600_000
OUTCLASSED_BY = 4  # levels


def make_questions(world: int) -> list[QuizQuestion]:
    """The questions from one world of the bundled game, by its seed."""
    moments = [_Moment(one) for one in _play(world)]
    rng, questions = random.Random(world), list[QuizQuestion]()
    makers: tuple[tuple[Callable[[_Moment], QuizQuestion | None], ...], ...] = (
        (_Moment.clue,),
        (_Moment.outclassed, _Moment.asked_in_vain),
        (_Moment.hurt, _Moment.out_of_moves),
    )
    for variants in makers:
        for make in variants:
            rng.shuffle(moments)
            fair = (question for moment in moments if (question := make(moment)) and _is_fair(question))
            questions += [one for _, one in zip(range(EACH_KIND // len(variants)), fair, strict=False)]
    return questions


def _is_fair(question: QuizQuestion) -> bool:
    """Whether a right answer is on the menu, and at most a third of the menu is right."""
    options = menu(*question.posed(0)).values()
    return 0 < sum(option.subgoal.key in question.right for option in options) <= len(options) / 3


def _play(world: int) -> list[QuizQuestion]:
    """Plays a world, and returns each decision point as a question with a rested party and no answers yet."""
    cartridge, moments = load_cartridge(None, world), list[QuizQuestion]()

    def record(event: Event) -> None:
        if isinstance(event, SubgoalChosen) and (now := agent.game.snapshot()).party and not strongest(now):
            moment = QuizQuestion(
                world=world,
                world_id=world_id(agent.game.atlas),
                kind="clue",
                knowledge=Knowledge.NONE,
                snapshot=replace(now, party=tuple(map(fully_healed, now.party)), altered={}),
                journal=agent.planner_runner.journal,
            )
            moments.append(moment)

    with closing(Emulator(cartridge.image)) as emulator:
        settings = Settings(seed=world, knowledge="none", executor="astar", battle="rules")
        agent = assemble_agent(settings, cartridge, emulator, record, lambda: False)

        def goal() -> RunOutcome | None:
            is_won = agent.tree.ready and settings.until in agent.game.snapshot().milestones
            return "reached" if is_won else None

        main_loop(AgentController(agent), emulator, MAX_FRAMES, before_round=goal)
    return moments


class _Moment:
    """One decision point. Each public method makes a question of it, or None if it does not suit."""

    def __init__(self, blank: QuizQuestion) -> None:
        self._blank, self._now, self._journal = blank, blank.snapshot, blank.journal
        self._truth = truth = world_of(blank.world, Knowledge.BACKBONE)[0]
        self._keys = [item.name for item in truth.rulebook.items.values() if item.role is ItemRole.KEY]
        self._open = [
            deed
            for option in deed_options(truth, blank.posed(0)[1])
            if (deed := option.deed) and truth.is_story(deed)
        ]

    def clue(self) -> QuizQuestion | None:
        """Words that were heard point to a deed, and the way to it is on the menu."""
        offered = {option.subgoal.key for option in menu(*self._blank.posed(0)).values()}
        clued = [way for deed in self._open if self._is_clued(deed) for way in self._ways_to(deed)]
        if offered.isdisjoint(one.key for one in clued):
            return None
        others = [way for deed in self._open for way in self._ways_to(deed)]
        return self._question("clue", [*others, *self._informants()])

    def outclassed(self) -> QuizQuestion | None:
        """A question in which the only deed left is a battle, just lost to a stronger foe."""
        if len(self._open) != 1 or not (foe := self._thing(self._open[0])) or not foe.party:
            return None
        level, battle = max(one.level for one in foe.party), self._open[0].subgoal
        weakling = self._truth.rulebook.typical(self._now.party[0].species, max(2, level - OUTCLASSED_BY))
        now = replace(self._now, party=(weakling,))
        loss = Outcome(subgoal=battle, cause=Cause.LOST_BATTLE, foe_level=level)
        journal = self._journal.after(battle, loss, now)
        return self._question(
            "recover", [Train(level=level)], Knowledge.BACKBONE, snapshot=now, journal=journal
        )

    def asked_in_vain(self) -> QuizQuestion | None:
        """A question in which someone who wants an item was just visited three times without it."""
        for deed in self._truth.backbone.deeds:
            lacking = [
                key
                for key in self._keys
                if has(key) in deed.needs and has(key) not in self._journal.facts_seen
            ]
            if lacking and (seeker := self._thing(deed)) and seeker.id in self._journal.heard:
                visit, journal = TalkTo(thing=seeker.id), self._journal
                for _ in range(3):
                    journal = journal.after(visit, Outcome(subgoal=visit, cause=Cause.NO_EFFECT), self._now)
                right = [way for one in self._open for way in self._ways_to(one)]
                return self._question("recover", right, Knowledge.BACKBONE, journal=journal)
        return None

    def hurt(self) -> QuizQuestion:
        lead, *rest = self._now.party
        items = self._truth.rulebook.items
        potions = [Use(item=name, member=0) for name in self._now.bag if items[name].role is ItemRole.HEAL]
        now = replace(self._now, party=(replace(lead, hp=max(1, lead.max_hp // 10)), *rest))
        return self._question("upkeep", [Heal(), *potions], snapshot=now)

    def out_of_moves(self) -> QuizQuestion:
        lead, *rest = self._now.party
        spent = replace(lead, moves=tuple(move._replace(pp=0) for move in lead.moves))
        return self._question("upkeep", [Heal()], snapshot=replace(self._now, party=(spent, *rest)))

    def _question(
        self,
        kind: QuestionKind,
        right: list[Subgoal],
        knowledge: Knowledge = Knowledge.NONE,
        **changes: object,
    ) -> QuizQuestion:
        topics = tuple(sorted({one.key for one in right}))
        return self._blank.model_copy(
            update={"kind": kind, "knowledge": knowledge, "right": topics, **changes}
        )

    def _thing(self, deed: Deed) -> Thing | None:
        return self._truth.atlas.things.get(getattr(deed.subgoal, "thing", None) or "")

    def _ways_to(self, deed: Deed) -> Iterator[Subgoal]:
        yield deed.subgoal
        if (thing := self._thing(deed)) and thing.position.area != self._now.position.area:
            yield GoTo(area=thing.position.area)

    def _is_clued(self, deed: Deed) -> bool:
        """Whether the deed's thing asked for an item that the deed needs, or was named with one it gives."""
        if (thing := self._thing(deed)) is None:
            return False
        name = self._truth.atlas.areas[thing.position.area].name if thing.item else thing.name
        return any(
            (has(key) in deed.needs and speaker == thing.id)
            or (has(key) in deed.gives and mentions(said.text, name))
            for speaker, said in self._journal.heard.items()
            for key in self._keys
            if mentions(said.text, key)
        )

    def _informants(self) -> Iterator[Subgoal]:
        """People who were named together with an item that is still missing. Asking them is no mistake."""
        missing = [key for key in self._keys if has(key) not in self._journal.facts_seen]
        for speaker, said in self._journal.heard.items():
            if any(mentions(said.text, key) for key in missing):
                for thing in self._truth.atlas.things.values():
                    if thing.id != speaker and mentions(said.text, thing.name):
                        yield TalkTo(thing=thing.id)
