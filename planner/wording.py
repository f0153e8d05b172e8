"""Subgoals in plain words."""

from collections.abc import Sequence

from ..bridge.creatures import Creature
from ..bridge.geography import Atlas, ThingKind
from ..bridge.subgoals import (
    Buy,
    Catch,
    Choose,
    CustomSubgoal,
    Deposit,
    Discard,
    Fetch,
    GoTo,
    Heal,
    Lead,
    PickUp,
    PressButtons,
    Sell,
    Store,
    Subgoal,
    TalkTo,
    Train,
    Use,
    Withdraw,
)

VERBS = {
    ThingKind.TRAINER: "Challenge",
    ThingKind.CREATURE: "Approach",
    ThingKind.SIGN: "Read",
    ThingKind.ITEM: "Examine",
    ThingKind.HIDDEN_ITEM: "Examine",
    ThingKind.DEVICE: "Examine",
    ThingKind.STORAGE: "Examine",
    ThingKind.BOULDER: "Examine",
}


def area_name(area: str, atlas: Atlas) -> str:
    return atlas.areas[area].name if area in atlas.areas else area


def thing_name(thing: str, atlas: Atlas, here: str | None = None) -> str:
    """The thing's name, with its area unless that is `here`."""
    found = atlas.things.get(thing)
    if found and found.position.area == here:
        return found.title
    return f"{found.title} in {area_name(found.position.area, atlas)}" if found else thing


def describe(subgoal: Subgoal, atlas: Atlas, party: Sequence[Creature] = (), here: str | None = None) -> str:
    """The subgoal's label, such as "Talk to Mayor in Town Hall".

    Given `here`, the player's area, it is shorter, since the menu is most of a prompt. An id that the atlas
    lacks is shown as it is.
    """

    def member(place: int) -> str:
        return party[place].species if place < len(party) else f"party member {place + 1}"

    def within(area: str | None) -> str:
        return f" in {area_name(area, atlas)}" if area and area != here else ""

    def by(preposition: str, thing: str | None) -> str:
        return f" {preposition} {thing_name(thing, atlas, here)}" if thing else ""

    match subgoal:
        case GoTo(area=area, cell=cell):
            return f"Go to {area_name(area, atlas)}" + (f" at {cell}" if cell else "")
        case TalkTo(thing=thing, answers=answers, until=until):
            verb = VERBS.get(atlas.things[thing].kind) if thing in atlas.things else None
            saying = f" and answer {answers[0]}" if answers and not until else ""
            return f"{verb or 'Talk to'} {thing_name(thing, atlas, here)}{saying}"
        case PickUp(thing=thing):
            return f"Pick up {thing_name(thing, atlas, here)}"
        case Heal(thing=thing):
            return f"Heal the party{by('with', thing)}"
        case Buy(item=item) if here:
            return f"Buy {item}"
        case Buy(item=item, count=count, thing=thing):
            return f"Buy {item}{by('from', thing)}" + (f", up to {count}" if count > 1 else "")
        case Sell(item=item):
            return f"Sell {item}"
        case Discard(item=item):
            return f"Get rid of {item}"
        case Train(level=level, area=area):
            return f"Train {member(0)} to level {level}{within(area)}"
        case Catch(species=species, area=area):
            return f"Catch {' or '.join(species[:3])}{' or the like' if species[3:] else ''}{within(area)}"
        case Use(item=item, member=place, thing=thing):
            return f"Use {item}{by('on', thing)}" + ("" if place is None else f" on {member(place)}")
        case Lead(member=place):
            return f"Put {member(place)} first"
        case Deposit(member=place):
            return f"Put {member(place)} in storage"
        case Withdraw(index=index):
            return f"Take creature {index + 1} out of storage"
        case Store(item=item):
            return f"Store {item}"
        case Fetch(item=item):
            return f"Fetch {item}"
        case Choose(entry=entry):
            return f"Choose entry {entry + 1}"
        case PressButtons(buttons=buttons):
            return f"Press {' '.join(buttons)}"
        case CustomSubgoal():
            return subgoal.describe()


def remark_line(source: str, text: str) -> str:
    """A remark as every prompt has it."""
    return f"The {source} says: {text}"
