"""Creatures, moves and items, for any game. Each has the name that the cartridge gives it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from .facts import Ability

MOST_MOVES = 4


class Status(StrEnum):
    """A creature's status ailment."""

    NONE = "none"
    ASLEEP = "asleep"
    POISONED = "poisoned"
    BURNED = "burned"
    FROZEN = "frozen"
    PARALYSED = "paralysed"


class Stats(NamedTuple):
    """A creature's stats, other than HP."""

    attack: int
    defense: int
    speed: int
    special_attack: int
    special_defense: int


class Effect(StrEnum):
    """The main thing that a move does beside the damage that `Rulebook.damage` reports."""

    NONE = "none"
    FIRST = "first"  # strikes before the foe
    CHARGE = "charge"  # takes two turns
    VANISH = "vanish"  # takes two turns, the first out of reach
    RECHARGE = "recharge"  # loses the next turn unless it knocks out
    TRAP = "trap"  # holds the foe for some turns
    RAMPAGE = "rampage"  # locks the user in for some turns
    RECOIL = "recoil"
    DRAIN = "drain"
    SACRIFICE = "sacrifice"  # the user faints
    SLEEP = "sleep"
    PARALYSE = "paralyse"
    POISON = "poison"
    RESTORE = "restore"
    OTHER = "other"  # a move without damage: it does only what the other fields of its `Move` say
    ESCALATE = "escalate"  # locks the user in for five turns or until it misses, and doubles at each
    REST = "rest"  # restores all HP, and puts the user to sleep for two turns


class Volatile(StrEnum):
    """A condition that lasts no longer than the battle. Screens and weather count as the creatures' own."""

    CONFUSED = "confused"
    FLINCHED = "flinched"  # loses this turn
    SEEDED = "seeded"  # gives up HP to its foe at each turn
    BADLY_POISONED = "badly poisoned"  # poison costs more at each turn
    BOUND = "bound"  # loses HP at each turn and cannot leave, but can move
    FOCUSED = "focused"  # changes the chance of a critical hit
    MISTED = "misted"  # the foe's moves cannot lower its stats
    PHYSICAL_SCREEN = "physical screen"
    SPECIAL_SCREEN = "special screen"
    RAIN = "rain"
    SUN = "sun"
    SANDSTORM = "sandstorm"
    SAFEGUARD = "safeguard"  # a screen against ailments and confusion
    SPIKES = "spikes"  # on its side: whoever comes in loses an eighth of its HP
    INFATUATED = "infatuated"  # loses half of its turns
    CURSED = "cursed"  # loses a quarter of its HP at each turn
    NIGHTMARE = "nightmare"  # the same, while it sleeps
    PROTECTED = "protected"  # for this turn, no move reaches it
    ENDURING = "enduring"  # for this turn, an attack leaves it 1 HP
    SUBSTITUTE = "substitute"  # a decoy takes its hits
    RAGING = "raging"  # it hits harder for each hit that it takes
    CURLED = "curled"  # its Effect.ESCALATE starts at double
    BONDED = "bonded"  # until its next move, whoever knocks it out faints too


class RareEffect(StrEnum):
    """A rule of a move that only the simulator follows."""

    CRASH = "crash"  # a miss hurts the user
    BIDE = "bide"  # waits, and returns double the damage taken meanwhile
    COUNTER = "counter"  # returns double the damage of this turn's attack, if both or neither are special
    MIRROR = "mirror"  # uses the target's last move
    SLEEP_TALK = "sleep talk"  # only asleep: uses another of the user's moves
    SNORE = "snore"  # works while the user sleeps
    GROWING = "growing"  # doubles with each hit in a row
    DELAYED = "delayed"  # strikes two turns later, and the user is free meanwhile
    PURSUIT = "pursuit"  # strikes a creature that is leaving, for double
    SUNLIT = "sunlit"  # in the sun it needs no charging, or restores double; other weather halves that
    GIFT = "gift"  # restores a quarter of the target's HP
    HAZE = "haze"  # clears both creatures' stages
    HALF_HP = "half hp"  # costs half of the user's HP, and fails with less
    CURSE = "curse"  # for a user of a type in `spares`, HALF_HP and Volatile.CURSED; for others, `shifts`
    SHARE_HP = "share hp"  # gives both creatures the mean of their HP
    PERISH = "perish"  # both faint after three more turns, unless they leave
    ESCAPE = "escape"  # ends a wild battle
    DRAG = "drag"  # the same; against a trainer, it brings out another creature


class Counters(NamedTuple):
    """What a player can count of a creature in battle. Lengths that the game draws in secret are not here."""

    ongoing: str | None = None  # a move that it is in the middle of
    last_move: str | None = None
    streak: int = 0  # successes in a row of its last move, or hits taken in a rage
    stored: int = 0  # damage taken during RareEffect.BIDE
    toxic: int = 0  # turns of Volatile.BADLY_POISONED so far
    perish: int = 0  # turns that it has left, after RareEffect.PERISH
    delayed: tuple[int, int] = (0, 0)  # the turns until its RareEffect.DELAYED strikes, and the most damage


NO_COUNTERS = Counters()

STAGED = (*Stats._fields, "aim", "evasion")  # what has a stage, in the order of `Creature.stages`
NO_STAGES = (0,) * len(STAGED)


class Shift(NamedTuple):
    """A change of a stat's stage."""

    stat: str  # one of STAGED, or "special" for both of those
    stages: int
    own: bool = False  # the user's stat, and not its target's


class Badges(NamedTuple):
    """What the player's badges add in battle."""

    stats: frozenset[str] = frozenset()  # the fields of Stats that gain an eighth
    types: frozenset[str] = frozenset()  # the types of move that gain an eighth


NO_BADGES = Badges()


@dataclass(frozen=True)
class Move:
    """A move's entry in the game's tables."""

    name: str
    type: str
    power: int  # 0 for a move that does no damage
    accuracy: float
    pp: int
    special: bool = False
    effect: Effect = Effect.NONE
    ability: Ability | None = None  # such a move is never forgotten
    priority: int = 0  # the higher moves first, whatever the speeds; Effect.FIRST is at least 1
    hits: tuple[int, ...] = (1,)  # how often it strikes, each entry equally likely
    inflicts: Status = Status.NONE  # on its target; Effect.SLEEP and its like imply theirs
    volatile: Volatile | None = None  # on the user if it helps, and else on its target
    shifts: tuple[Shift, ...] = ()
    chance: float = 1.0  # of `inflicts`, `volatile` and `shifts`, once it has hit
    depends_on_hp: bool = False  # its damage changes with either creature's HP
    spares: frozenset[str] = frozenset()  # types that its side effects do not touch
    heals: float = 0.5  # the share of HP that Effect.RESTORE gives
    reaches: tuple[tuple[str, int], ...] = ()  # moves of Effect.VANISH that it hits, and the damage's factor
    rare: RareEffect | None = None
    # If any, it acts as one of these, each equally likely. `Rulebook.damage` knows their names.
    variants: tuple["Move", ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Species:
    """A species' entry in the game's tables."""

    name: str
    types: tuple[str, ...]
    base_hp: int
    base: Stats
    base_experience: int
    teachable: frozenset[str] = frozenset()  # moves that items can teach it
    evolves_with: frozenset[str] = frozenset()  # items


class ItemRole(StrEnum):
    """What an item is for."""

    HEAL = "heal"  # `amount` HP, and whatever it `cures`
    CURE = "cure"
    REVIVE = "revive"
    RESTORE_PP = "restore pp"
    CAPTURE = "capture"  # a larger `amount` is better
    TEACH = "teach"
    REPEL = "repel"  # for `amount` steps
    BOOST = "boost"  # raises `stat` for one battle
    GROW = "grow"  # improves a creature for good: by `amount` levels, if that is not 0
    EVOLVE = "evolve"
    HOLD = "hold"  # helps the creature that it is given to: with moves of the type that it `favours`, if any
    RIDE = "ride"
    ESCAPE = "escape"  # takes the player to `Snapshot.escape`
    KEY = "key"
    OTHER = "other"


class HeldEffect(StrEnum):
    """What an item does for its holder, beside what `Rulebook.damage` reports."""

    EATEN = "eaten"  # once: for its `amount` below half HP, or for what it `cures`
    REGENERATE = "regenerate"  # restores a sixteenth of the HP at each turn
    QUICK = "quick"  # by `chance`, moves first
    ENDURE = "endure"  # by `chance`, survives an attack
    FLINCH = "flinch"  # by `chance`, an attack makes its target flinch


@dataclass(frozen=True)
class Item:
    """An item's entry in the game's tables."""

    name: str
    role: ItemRole
    price: int = 0
    amount: int = 0
    cures: frozenset[Status] = frozenset()
    teaches: str | None = None
    stat: str | None = None  # a field of Stats, or "special" for both of those
    permanent: bool = False  # it cannot be sold or thrown away
    favours: str | None = None
    bulky: bool = True  # it takes one of the bag's places; others have pockets of their own
    volatile: Volatile | None = None  # what using it in battle gives
    when_held: HeldEffect | None = None
    chance: float = 1.0  # of `when_held`


class KnownMove(NamedTuple):
    """A move that a creature has, with the uses (PP) that are left."""

    name: str
    pp: int
    max_pp: int
    disabled: bool = False


@dataclass(frozen=True)
class Creature:
    """One creature. Party members are told apart by their place, never by name."""

    species: str
    level: int
    hp: int
    max_hp: int
    stats: Stats  # in battle, with boosts and drops applied
    types: tuple[str, ...]
    moves: tuple[KnownMove, ...]
    status: Status = Status.NONE
    experience: int = 0
    unboosted: Stats | None = None  # in battle, where it differs from `stats`
    aim: float = 1.0  # in battle, multiplies the accuracy of its moves
    evasion: float = 1.0  # in battle, divides the accuracy of moves against it
    mark: int = 0  # outside battle, a number that it keeps for life; 0 in a game that has none
    held: str | None = None  # an item
    friendship: int = 0  # on the game's own scale, where moves depend on it
    stages: tuple[int, ...] = NO_STAGES  # in battle, from -6 to 6 for each of STAGED
    volatiles: frozenset[Volatile] = frozenset()  # in battle
    badges: Badges = NO_BADGES  # in battle, for the player's; `stats` includes what they add
    genes: int = 0  # in the game's own form, where moves depend on them
    turns: int = 0  # in battle, on which it has moved since it came out
    counters: Counters = NO_COUNTERS  # in battle


def average_creature(kind: Species, level: int, learns: Iterable[tuple[int, Move]]) -> Creature:
    """A creature with middling genes, no training, and its last learned moves. `learns` is by level."""
    known = dict.fromkeys(move for since, move in learns if since <= level)
    moves = tuple(KnownMove(move.name, move.pp, move.pp) for move in known)[-MOST_MOVES:]
    hp, *stats = ((base + 8) * level // 50 + 5 for base in (kind.base_hp, *kind.base))
    return Creature(kind.name, level, hp + level + 5, hp + level + 5, Stats(*stats), kind.types, moves)


class Damage(NamedTuple):
    """What one use of a move does if it hits."""

    low: int
    high: int
    hit_chance: float
    critical_chance: float = 0.0
    critical_high: int = 0


@dataclass(frozen=True)
class Mechanics:
    """The rules of a turn that differ between games. A tuple of turns lists equally likely lengths."""

    ailment_share: float = 1 / 16  # of full HP, that poison or a burn costs in a turn
    seed_share: float = 1 / 16
    recoil_share: float = 1 / 4  # of the damage done
    sleep_turns: tuple[int, ...] = (1, 2, 3, 4, 5, 6, 7)  # lost
    confusion_turns: tuple[int, ...] = (1, 2, 3, 4)  # at risk
    trap_turns: tuple[int, ...] = (1, 1, 1, 2, 2, 2, 3, 4)  # after the first
    rampage_turns: tuple[int, ...] = (2, 3)  # after the first
    screen_turns: int | None = None  # None if a screen lasts until its user leaves
    thaw_chance: float = 0.0  # in a turn
    recharges_after_knockout: bool = False
    foes_spend_pp: bool = False
    struggle: str | None = None  # the move that is used when none has PP
    # The factors for aim and evasion, from stage -6 to 6.
    aim_factors: tuple[float, ...] = tuple(max(2, 2 + stage) / max(2, 2 - stage) for stage in range(-6, 7))
    struggle_recoil: float = 1 / 2  # of the damage done
    crash_share: float = 1 / 8  # of the damage that a missed RareEffect.CRASH would have done; at least 1 HP
    lowest_roll: float | None = None  # over the highest; None if it differs between moves
    rolls_each_hit: bool = False  # of a move with several; otherwise the first roll holds for all
    moves_on_waking: bool = False
    endless_rage: bool = False  # Volatile.RAGING locks the user in, and each hit raises its attack's stage
    foe_drops_fail: float = 0.0  # the extra chance that a foe's move fails to lower a stat
    foe_ailments_fail: float = 0.0  # and that one without damage fails to inflict an ailment
    # Stats change in place: a shift applies badges and ailments again, and an item's cure drops all boosts.
    stats_drift: bool = False
    # By attacking and defending type, in the game's order. It is for trainers' habits: damage has its own.
    type_chart: Mapping[tuple[str, str], float] = field(default_factory=dict, compare=False, repr=False)
    # By `Habit`, the moves that it singles out. Without an entry, it goes by their roles.
    habit_moves: Mapping[str, frozenset[str]] = field(default_factory=dict, compare=False, repr=False)
    # The types that a sandstorm, or spikes, do not hurt.
    unharmed: Mapping[Volatile, frozenset[str]] = field(default_factory=dict, compare=False, repr=False)


def mechanics_of(rules: "Rulebook") -> Mechanics:
    """A rulebook's `mechanics` attribute. One without it has the defaults."""
    return getattr(rules, "mechanics", _USUAL_MECHANICS)


_USUAL_MECHANICS = Mechanics()


class Rulebook(Protocol):
    """A game's tables and formulas. It may also have `mechanics`, a `Mechanics`."""

    @property
    def species(self) -> Mapping[str, Species]: ...
    @property
    def moves(self) -> Mapping[str, Move]: ...
    @property
    def items(self) -> Mapping[str, Item]: ...
    @property
    def party_size(self) -> int: ...
    @property
    def bag_size(self) -> int:
        """How many kinds of bulky item the bag holds."""
        ...

    def damage(self, attacker: Creature, defender: Creature, move: str) -> Damage:
        """What the move would do. For one without damage, `hit_chance` is the chance of its effect."""
        ...

    def catch_chance(self, target: Creature, ball: str) -> float: ...

    def typical(self, species: str, level: int) -> Creature:
        """A healthy creature with average stats and the moves that a wild one would have."""
        ...
