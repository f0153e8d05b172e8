"""The interface of a game adapter: all that the other layers know of a game."""

from typing import Any, NamedTuple, Protocol, cast, runtime_checkable

from .controls import Direction, Routine
from .creatures import Rulebook
from .facts import Ability
from .geography import Atlas, Position
from .snapshot import BattleAction, Cursor, Glance, Mode, Snapshot
from .story import Story


class Memory(Protocol):
    """The console's memory, read-only. An address gives a byte, and a slice a list of them."""

    def __getitem__(self, address: Any, /) -> Any: ...


class Registers(Protocol):
    """The CPU's stack pointer and program counter."""

    @property
    def SP(self) -> int: ...
    @property
    def PC(self) -> int: ...


class Machine(Protocol):
    """The running console, as an adapter may see it."""

    @property
    def memory(self) -> Memory: ...
    @property
    def registers(self) -> Registers: ...
    @property
    def frame(self) -> int: ...


class Speech(NamedTuple):
    """Text that the game showed outside battle."""

    thing: str | None  # who spoke, where the game shows it
    text: str


class Game(Protocol):
    """A game adapter: it reads the game's state from memory, and offers routines that press buttons.

    Every routine presses buttons for at least one frame, looks after each press, and is bounded. It returns
    as soon as its job is done or the game asks for something that it was not told, so it may end in any mode.
    Those that return a bool say whether the game accepted.
    """

    @property
    def name(self) -> str: ...
    @property
    def atlas(self) -> Atlas: ...
    @property
    def rulebook(self) -> Rulebook: ...
    @property
    def story(self) -> Story: ...

    def mode(self) -> Mode:
        """What the game is waiting for. It is cheap enough to ask after every press."""
        ...

    def in_battle(self) -> bool: ...

    def snapshot(self) -> Snapshot:
        """The game's state, in any mode. Parts that have not changed are the same objects as last time."""
        ...

    def take_speech(self) -> Speech | None:
        """What was shown outside battle since the last call, each line once, joined by spaces."""
        ...

    def screen_text(self) -> str:
        """The words on the screen now, on one line, for a diagnosis. It changes nothing."""
        ...

    def begin(self) -> Routine[None]:
        """In Mode.TITLE: start a new game, or continue a saved one. The seed picks the luck."""
        ...

    def idle(self, frames: int) -> Routine[None]:
        """Stay where the player is."""
        ...

    def step(self, direction: Direction) -> Routine[None]:
        """In Mode.FREE: one step, hop, push or bump, turning first if need be."""
        ...

    def interact(self, direction: Direction) -> Routine[None]:
        """In Mode.FREE: face that way, where something blocks the step, and press A."""
        ...

    def advance(self) -> Routine[None]:
        """In Mode.TEXT or Mode.BUSY: read or wait on. Answers offers that no subgoal is about (nicknames)."""
        ...

    def answer(self, choice: int) -> Routine[None]:
        """In a question or a menu: pick the one of `Snapshot.entries` in this place."""
        ...

    def dismiss(self) -> Routine[None]:
        """In Mode.SHOP or Mode.MENU: back out by one level."""
        ...

    def act(self, action: BattleAction) -> Routine[None]:
        """In Mode.COMMAND; or, with a Switch, in Mode.REPLACE."""
        ...

    def forget(self, move: int | None) -> Routine[None]:
        """In Mode.FORGET: give up the move in this place, or with None the new one."""
        ...

    def buy(self, item: str, count: int) -> Routine[bool]:
        """In Mode.SHOP: buy this many more."""
        ...

    def sell(self, item: str, count: int) -> Routine[bool]: ...

    def use_item(self, item: str, member: int | None = None, move: int | None = None) -> Routine[bool]:
        """In Mode.FREE. An item that is for holding is given to the member."""
        ...

    def discard(self, item: str, count: int | None = None) -> Routine[bool]:
        """In Mode.FREE: throw away this many of an item, or all."""
        ...

    def use_ability(
        self, ability: Ability, direction: Direction | None = None, area: str | None = None
    ) -> Routine[bool]:
        """In Mode.FREE: on what lies in `direction`, or to fly to `area`."""
        ...

    def swap(self, first: int, second: int) -> Routine[bool]:
        """In Mode.FREE: exchange two party members' places."""
        ...

    def deposit(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        """In Mode.FREE, with storage in `direction`: put away a party member, or some or all of an item."""
        ...

    def withdraw(self, direction: Direction, what: int | str, count: int | None = None) -> Routine[bool]:
        """The reverse: take out a creature, by its place in `Snapshot.stored`, or an item."""
        ...


class GlancingGame(Protocol):
    """What a `Game` may add so that the tree need not take a snapshot after each step."""

    def glance(self) -> Glance | Snapshot:
        """The mode, the position and the actors, as a snapshot would have them."""
        ...


class LocatingGame(Protocol):
    """What a `Game` may add so that the console's map keeps up with the screen in scenes and doorways."""

    def locate(self) -> Position | None:
        """Where the screen shows the player, or None if it shows no area. It changes nothing."""
        ...


def place_on_screen(game: object, latest: Snapshot) -> Position | None:
    """What a `LocatingGame` says. For any other, the position in its latest snapshot."""
    return cast(LocatingGame, game).locate() if hasattr(game, "locate") else latest.position


class BoxedGame(Protocol):
    """What a `Game` must add if it ever sets `Snapshot.box_full`. Its storage has boxes, with one open."""

    def change_box(self, direction: Direction) -> Routine[bool]:
        """In Mode.FREE, with storage in `direction`: open a box that has room."""
        ...


@runtime_checkable
class SavingGame(Protocol):
    """What a `Game` must add for `tallgrass save`."""

    def save(self) -> Routine[bool]:
        """In Mode.FREE: saves to the cartridge's RAM through the game's own menu."""
        ...


@runtime_checkable
class CursorGame(Game, Protocol):
    """What a `Game` must add for `Subgoal-v0`, and for a policy to press its buttons."""

    def cursor(self) -> Cursor | None:
        """The menu that is taking input, if there is one and it has entries."""
        ...

    def set_options(self) -> Routine[None]:
        """In Mode.FREE: sets the options as `begin` does, if a save had others. It may press nothing."""
        ...

    def listen(self) -> None:
        """Notes what the game is saying, as the adapter's own routines do before each press."""
        ...
