"""The judge of Nuzlocke rules. It reads snapshots, and knows nothing of who presses the buttons."""

from collections.abc import Mapping
from typing import Any

from ..creatures import Creature, ItemRole
from ..events import Recorder
from ..facts import Ability, beaten
from ..game import Game
from ..geography import Thing, Tile
from ..ledger import (
    AbilitySigns,
    BattleRecord,
    Breached,
    Died,
    Encountered,
    Ledger,
    Offence,
    RulesBegan,
    Wiped,
)
from ..mechanics.remedies import carried
from ..snapshot import Battle, Mode, Snapshot
from .clauses import Clause
from .roster import Member


def highest_level(trainer: Thing) -> int:
    return max(foe.level for foe in trainer.party)


class NuzlockeReferee:
    """Tracks encounters, deaths and breaches of the rules, for a live run or a replayed log.

    `look` must be called at least once whenever the game waits for a choice or a press.
    """

    def __init__(self, game: Game, clauses: frozenset[Clause], record: Recorder = lambda _: None) -> None:
        self.clauses, self.ledger = clauses, Ledger()
        self._game, self._record = game, record
        self.leaders = [game.atlas.things[name] for name in game.story.leaders]
        self._recognised: tuple[tuple[Creature, ...], ...] = ()
        self._where: dict[str, Any] = {}

    @property
    def lost(self) -> bool:
        return self.ledger.tally.wiped is not None

    @property
    def in_force(self) -> bool:
        return self.ledger.tally.began is not None

    def level_cap(self, now: Snapshot) -> int | None:
        """The highest level of the weakest unbeaten leader. None without that clause."""
        if Clause.LEVEL_CAP not in self.clauses:
            return None
        ahead = (highest_level(one) for one in self.leaders if beaten(one.id) not in now.facts)
        return min(ahead, default=None)

    def lost_abilities(self, now: Snapshot) -> set[Ability]:
        """The abilities that only dead members of the party have."""
        known: dict[bool, set[Ability | None]] = {True: set(), False: set()}
        for member, creature in zip(self.ledger.roster.in_party(), now.party, strict=False):
            known[member.dead].update(self._game.rulebook.moves[move.name].ability for move in creature.moves)
        return set(filter(None, known[True] - known[False]))

    def look(self, now: Snapshot, frame: int) -> None:
        """Updates the ledger from one snapshot, and records what has happened since the last."""
        ledger, fighting = self.ledger, self._game.in_battle()
        self._where = {"frame": frame, "area": now.position.area}
        ledger.closed = ledger.closed or "champion" in now.milestones
        if ledger.closed:
            return
        if now.mode is Mode.TITLE:
            if self.in_force and not ledger.at_title:
                self._breach(Offence.RESET, "The game went back to its title screen.")
            ledger.at_title = True
            return
        if ledger.meeting and not fighting:
            ledger.meeting.over = True
        if self.lost:
            self._look_after_wipe(now)
        elif now.mode is Mode.FREE or now.battle:
            self._look_closely(now)
        elif (ledger.meeting and not ledger.meeting.over) or not any(one.hp for one in now.party):
            # Memory may be half written here, so it is only trusted to show who has fainted.
            for member, creature in zip(ledger.roster.in_party(), now.party, strict=False):
                if not creature.hp and member.species == creature.species:
                    self._faint(member)
            if now.mode is Mode.TEXT and fighting:
                self._check_bag(now.bag)

    def finish(self) -> None:
        """Closes the current battle's record, and logs it if it was a first encounter."""
        meeting, self.ledger.meeting = self.ledger.meeting, None
        if meeting and (meeting.standing == "first" or (meeting.standing == "duplicate" and meeting.caught)):
            met = meeting.model_dump(include={"area", "species", "level", "caught"})
            entry = Encountered(frame=self._where["frame"], **met)
            self.ledger.tally.encounters.append(entry)
            self._record(entry)

    def _look_closely(self, now: Snapshot) -> None:
        ledger = self.ledger
        ledger.at_title = False
        if (now.party, now.stored) != self._recognised:
            self._recognised = now.party, now.stored
            self._follow_creatures(now)
        if now.battle is None or now.battle.can_fight:  # elsewhere the bag may be a borrowed one
            ledger.revives = self._revives(now.bag)
        if not self.in_force and self._begins(now):
            ledger.tally.began = self._where["frame"]
            self._record(RulesBegan(**self._where))
        if ledger.meeting and ledger.meeting.over:
            self.finish()
        if now.battle is None:
            self._check_abilities(now)
            ledger.bag = dict(now.bag)
        elif self.in_force and not self.lost:
            self._check_battle(now, now.battle)

    def _begins(self, now: Snapshot) -> bool:
        if not now.party or Clause.FIRST_BALL not in self.clauses:
            return bool(now.party)
        return "badge-1" in now.milestones or bool(carried(now.bag, self._game.rulebook, ItemRole.CAPTURE))

    def _follow_creatures(self, now: Snapshot) -> None:
        ledger, roster = self.ledger, self.ledger.roster
        for newcomer in roster.recognise(now.party, now.stored):
            if ledger.meeting and ledger.meeting.standing and newcomer.species == ledger.meeting.species:
                self._catch(ledger.meeting)
        for member, one in zip(roster.in_party() + roster.in_storage(), now.party + now.stored, strict=True):
            if member.dead and one.hp and not member.hp and self._revives(now.bag) < ledger.revives:
                self._breach(Offence.DEAD_REVIVED, f"{one.species} was given an item that revives.")
            member.species, member.level, member.experience = one.species, one.level, one.experience
            if not one.hp:
                self._faint(member)
            member.hp = one.hp
            if one.species not in ledger.owned:
                ledger.owned.append(one.species)

    def _revives(self, bag: Mapping[str, int]) -> int:
        return sum(bag[item.name] for item in carried(bag, self._game.rulebook, ItemRole.REVIVE))

    def _catch(self, meeting: BattleRecord) -> None:
        meeting.caught = True
        if meeting.standing == "later":
            self._breach(Offence.SECOND_CATCH, f"{meeting.species} was not the first one met here.")
        elif meeting.standing == "duplicate":
            self.ledger.spent.append(meeting.area)

    def _faint(self, member: Member) -> None:
        ledger, meeting, dies = self.ledger, self.ledger.meeting, member.hp and not member.dead
        member.hp = 0
        if not (dies and self.in_force):
            return
        member.dead = True
        death = Died(**self._where, species=member.species, level=member.level, foe=meeting and meeting.foe)
        ledger.tally.deaths.append(death)
        self._record(death)
        benched = meeting.benched if meeting and not meeting.over else []
        standing = (ledger.roster.members[number] for number in ledger.roster.party if number not in benched)
        if not self.lost and not any(one.hp and not one.dead for one in standing):
            self.finish()
            ledger.tally.wiped = self._where["frame"]
            self._record(Wiped(**self._where))

    def _meet(self, now: Snapshot, battle: Battle) -> BattleRecord:
        ledger, area, foe = self.ledger, now.position.area, battle.foe
        meeting = BattleRecord(area=area, species=foe.species, level=foe.level, standing=None)
        if battle.catchable and area in ledger.spent:
            meeting.standing = "later"
        elif battle.catchable and Clause.DUPLICATES in self.clauses and foe.species in ledger.owned:
            meeting.standing = "duplicate"
        elif battle.catchable:
            meeting.standing = "first"
            ledger.spent.append(area)
        team = tuple((one.species, one.level) for one in (foe, *battle.reserves))
        for leader in self.leaders if Clause.LEVEL_CAP in self.clauses and not battle.wild else ():
            if (leader.position.area, leader.party) == (area, team):
                members, cap = ledger.roster.members, highest_level(leader)
                meeting.leader = leader.name
                meeting.benched = [number for number in ledger.roster.party if members[number].level > cap]
        return meeting

    def _check_battle(self, now: Snapshot, battle: Battle) -> None:
        ledger = self.ledger
        meeting = ledger.meeting = ledger.meeting or self._meet(now, battle)
        if now.mode is Mode.COMMAND:
            meeting.foe = f"{battle.foe.species} {battle.foe.level}"
        if not battle.can_fight:
            return
        self._check_bag(now.bag)
        number = ledger.roster.party[battle.member]
        member = ledger.roster.members[number]
        if now.mode is Mode.COMMAND and number not in meeting.charged:
            if member.dead:
                meeting.charged.append(number)
                self._breach(Offence.DEAD_FOUGHT, f"{member.species} went out against {meeting.foe}.")
            elif number in meeting.benched:
                meeting.charged.append(number)
                self._breach(Offence.OVER_CAP, f"{member.species} {member.level} faced {meeting.leader}.")

    def _check_bag(self, bag: Mapping[str, int]) -> None:
        ledger, items = self.ledger, self._game.rulebook.items
        for name, count in ledger.bag.items() if Clause.NO_ITEMS in self.clauses else ():
            if bag.get(name, 0) < count and items[name].role is not ItemRole.CAPTURE:
                self._breach(Offence.BATTLE_ITEM, f"{name} was used.")
        ledger.bag = dict(bag)

    def _check_abilities(self, now: Snapshot) -> None:
        here, was = now.position, self.ledger.footing
        tiles = self._game.atlas.areas[here.area].tiles
        afloat = bool((tiles[here.y : here.y + 1, here.x : here.x + 1] == Tile.WATER).any())
        self.ledger.footing = AbilitySigns(
            position=here,
            afloat=afloat,
            cleared=len(now.altered),
            pushing=now.pushing,
            in_darkness=now.in_darkness,
        )
        if was is None or was.position.area != here.area:
            return
        signs = {
            Ability.CUT: len(now.altered) > was.cleared,
            Ability.SWIM: afloat and not was.afloat,
            Ability.PUSH: now.pushing and not was.pushing,
            Ability.LIGHT: was.in_darkness and not now.in_darkness,
        }
        for ability, used in signs.items():
            if used and ability in self.lost_abilities(now):
                self._breach(Offence.DEAD_WORKED, f"Only the dead could {ability}.")

    def _look_after_wipe(self, now: Snapshot) -> None:
        ledger = self.ledger
        if now.mode is Mode.FREE:
            ledger.fell_at = ledger.fell_at or now.position
        if now.mode is Mode.COMMAND or (now.mode is Mode.FREE and now.position != ledger.fell_at):
            self._breach(Offence.PLAYED_ON, "The run was lost. Nothing after this is judged.")
            ledger.closed = True

    def _breach(self, offence: Offence, detail: str) -> None:
        breach = Breached(**self._where, offence=offence, detail=detail)
        self.ledger.tally.breaches.append(breach)
        self._record(breach)

    def state(self) -> dict[str, Any]:
        return self.ledger.model_dump(mode="json")

    def restore(self, state: dict[str, Any]) -> None:
        self.ledger, self._recognised = Ledger.model_validate(state), ()
