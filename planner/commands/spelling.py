"""A subgoal as the command that asks for it."""

from ...bridge.subgoals import (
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
from ..wording import VERBS
from .targets import Targets, member_label


def spell(subgoal: Subgoal, targets: Targets) -> str:
    """The command that does the same in this situation. What it names must exist."""
    now, atlas = targets.now, targets.atlas

    def thing(name: str) -> str:
        return targets.full_label(atlas.things[name])

    def within(area: str | None) -> str:
        return f" in {atlas.areas[area].name}" if area else ""

    def some(item: str, keep: int) -> str:
        return f"{now.bag.get(item, 0) - keep} {item}" if keep else item

    answers = f", answer {', '.join(subgoal.answers)}" if subgoal.answers else ""
    match subgoal:
        case GoTo(area=area, cell=cell):
            return f"Go to {atlas.areas[area].name}" + (f" at {cell[0]},{cell[1]}" if cell else "") + answers
        case TalkTo(thing=name):
            return f"{VERBS.get(atlas.things[name].kind, 'Talk to')} {thing(name)}{answers}"
        case PickUp(thing=name):
            return f"Take {thing(name)}"
        case Heal(thing=name):
            return f"Heal the party{within(name and atlas.things[name].position.area)}"
        case Buy(item=item, count=count):
            return f"Buy {max(1, count - now.bag.get(item, 0))} {item}"
        case Sell(item=item, keep=keep):
            return f"Sell {some(item, keep)}"
        case Discard(item=item, keep=keep) if not targets.rulebook.items[item].permanent:
            return f"Toss {some(item, keep)}"
        case Discard(item=item, keep=keep) | Store(item=item, keep=keep):
            return f"Store {some(item, keep)}"
        case Fetch(item=item, count=count):
            return f"Fetch {max(1, count - now.bag.get(item, 0))} {item}"
        case Train(level=level, area=area):
            return f"Train {member_label(0, now.party)} to level {level}{within(area)}"
        case Catch(species=species, area=area):
            return f"Catch {' or '.join(species)}{within(area)}"
        case Use(item=item, thing=str(name)):
            return f"Use {item} on {thing(name)}"
        case Use(item=item, member=int(place), move=move):
            member = member_label(place, now.party)
            if targets.rulebook.items[item].teaches:
                return f"Teach {item} to {member}" + (f" over {move}" if move else "")
            return f"Use {item} on {member}" + (f" for {move}" if move else "")
        case Use(item=item):
            return f"Use {item}"
        case Lead(member=place):
            return f"Lead {member_label(place, now.party)}"
        case Deposit(member=place):
            return f"Deposit {member_label(place, now.party)}"
        case Withdraw(index=index):
            return f"Withdraw {member_label(index, now.stored)}"
        case Choose(entry=entry):
            return f"Choose {entry + 1}"
        case PressButtons(buttons=buttons):
            return f"Press {' '.join(buttons)}"
        case CustomSubgoal():
            return subgoal.describe()
