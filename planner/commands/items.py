"""The commands on the bag and the party."""

from ...bridge.creatures import MOST_MOVES, Creature, Item, ItemRole
from ...bridge.geography import Area, Thing, ThingKind
from ...bridge.mechanics.remedies import free_places
from ...bridge.subgoals import Buy, Deposit, Discard, Fetch, GoTo, Lead, Sell, Store, Use, Withdraw
from .grammar import MAX_COUNT, Command, CommandError
from .steps import Needless, Step
from .targets import Targets

FOR_A_MEMBER = (
    ItemRole.HEAL,
    ItemRole.CURE,
    ItemRole.REVIVE,
    ItemRole.RESTORE_PP,
    ItemRole.TEACH,
    ItemRole.GROW,
    ItemRole.EVOLVE,
    ItemRole.HOLD,
)


def buy(command: Command, targets: Targets) -> Step | Needless:
    """From the nearest shop that is known to sell it, unless one in this town is nearer and not yet seen."""
    item, now, known = targets.item(command.what), targets.now, targets.known
    named = _shop_areas(command.place, targets) if command.place else None
    local = {area.id for area in named or _this_town(targets)}
    sellers = [one for one in known.sellers(item.name) if named is None or one.position.area in local]
    unseen = [one for one in known.unseen_shops() if one.position.area in local]
    shop = min([*sellers, *unseen], key=targets.steps_to, default=None)
    if shop is None:
        elsewhere = ", ".join(targets.full_label(one) for one in known.sellers(item.name)[:4])
        advice = (
            f" It is sold by {elsewhere}." if elsewhere else " Name a town to look in: buy ITEM in PLACE."
        )
        raise CommandError(f"No shop that you know of{' there' * bool(named)} sells {item.name}.{advice}")
    held, count = now.bag.get(item.name, 0), command.count or 1
    affordable = min(now.money // max(item.price, 1), MAX_COUNT - held)
    if command.at_most and not (count := min(count, affordable)):
        return Needless(f"{item.name} costs {item.price}, and you have {now.money}.")
    if count * item.price > now.money:
        raise CommandError(f"{count} {item.name} cost {count * item.price}, and you have {now.money}.")
    _require_room(item, count, targets)
    if shop in unseen:
        return Step(GoTo(area=shop.position.area), is_last=False)
    return Step(Buy(item=item.name, count=held + count, thing=shop.id))


def _shop_areas(typed: str, targets: Targets) -> list[Area]:
    """The place may also be named by its seller."""
    if not targets.matching_areas(typed):
        seen = targets.matching_things(typed, targets.atlas.areas.values())
        if sellers := [one for one in seen if one.stock]:
            return [targets.atlas.areas[one.position.area] for one in sellers]
    areas = targets.areas(typed)
    return areas if any(_has_shop(area, targets) for area in areas) else targets.with_buildings(areas)


def _has_shop(area: Area, targets: Targets) -> bool:
    return not area.outdoors and any(one.position.area == area.id for one in targets.known.services("shop"))


def _this_town(targets: Targets) -> list[Area]:
    rooms = targets.with_buildings([targets.here])
    outside = [] if targets.here.outdoors else [link.target.area for room in rooms for link in room.links]
    return targets.with_buildings([*rooms, *(targets.atlas.areas[area] for area in outside)])


def _require_room(item: Item, count: int, targets: Targets) -> None:
    held, rulebook = targets.now.bag.get(item.name, 0), targets.rulebook
    if not held and item.bulky and free_places(targets.now.bag, rulebook) <= 0:
        raise CommandError(
            f"The bag is full, with {rulebook.bag_size} kinds of item. Sell, toss or store one."
        )
    _require_stack(item, count, targets)


def _require_stack(item: Item, count: int, targets: Targets) -> None:
    if (held := targets.now.bag.get(item.name, 0)) + count > MAX_COUNT:
        raise CommandError(f"The bag holds at most {MAX_COUNT} of an item, and has {held} {item.name}.")


def part_with(command: Command, targets: Targets) -> Step:
    """`sell`, `toss` and `store`. Without a count, all of the item goes."""
    item = targets.carried(command.what)
    held = targets.now.bag[item.name]
    if (keep := held - (command.count or held)) < 0:
        raise CommandError(f"The bag has only {held} {item.name}.")
    if command.verb in ("store", "deposit"):
        return Step(Store(item=item.name, keep=keep))
    if item.permanent:
        raise CommandError(f"The game lets nobody {command.verb} {item.name}. It can be stored.")
    if command.verb == "toss":
        return Step(Discard(item=item.name, keep=keep))
    shop = nearest_service(ThingKind.SHOP, command.place, targets) if command.place else None
    return Step(Sell(item=item.name, keep=keep, thing=shop and shop.id))


def nearest_service(kind: ThingKind, place: str, targets: Targets) -> Thing:
    """The nearest healer or shop in a place or its buildings."""
    areas = targets.areas(place)
    for tried in (areas, targets.with_buildings(areas)):
        within = {area.id for area in tried}
        found = [
            one for one in targets.known.services(kind) if one.kind is kind and one.position.area in within
        ]
        if found:
            return min(found, key=targets.steps_to)
    raise CommandError(f"There is no {kind} in {areas[0].name}.")


def put_away(command: Command, targets: Targets) -> Step:
    """`store` and `deposit`, either of which takes an item or a creature."""
    is_member = targets.matching_member(command.what, targets.now.party) is not None
    if not is_member and (command.verb == "store" or targets.matching_items(command.what)):
        return part_with(command, targets)
    require_single(command)
    return Step(Deposit(member=targets.member(command.what)))


def take_out(command: Command, targets: Targets) -> Step:
    """`fetch` and `withdraw`, likewise. Without a count, all of the item comes."""
    now = targets.now
    if (index := targets.matching_member(command.what, now.stored)) is not None:
        if now.places_taken >= targets.rulebook.party_size:
            raise CommandError("The party is full. Deposit a member first.")
        require_single(command)
        return Step(Withdraw(index=index))
    if not (
        found := [item for item in targets.matching_items(command.what) if item.name in now.stored_items]
    ):
        stored = ", ".join([*(one.species for one in now.stored), *now.stored_items]) or "nothing"
        raise CommandError(f"Storage has no {command.what!r}. It has {stored}.")
    item = found[0] if len(found) == 1 else targets.item(command.what)
    count = command.count or now.stored_items[item.name]
    _require_stack(item, count, targets)  # the tree makes a place in a full bag
    return Step(Fetch(item=item.name, count=now.bag.get(item.name, 0) + count))


def require_single(command: Command) -> None:
    """Raises CommandError for a count that the command would not follow."""
    if (command.count or 1) > 1:
        raise CommandError("This works on one at a time. Give a command for each.")


def lead(command: Command, targets: Targets) -> Step | Needless:
    place = targets.member(command.what)
    return Step(Lead(member=place)) if place else Needless("It is first already.")


def use_on_member(command: Command, item: Item, targets: Targets, used: int) -> Step | Needless:
    """Without a target, medicine is for the first whom it would help. `used` counts the uses so far."""
    party = targets.now.party
    if command.target or len(party) < 2:
        place = targets.member(command.target or "first")
    elif item.role in (ItemRole.HEAL, ItemRole.CURE, ItemRole.REVIVE, ItemRole.RESTORE_PP):
        place = next((at for at, one in enumerate(party) if _would_help(item, one)), 0)
    else:
        raise CommandError(f"Say whom {item.name} is for: {', '.join(one.species for one in party)}.")
    member, species = party[place], targets.rulebook.species[party[place].species]
    moves = [known.name for known in member.moves]
    if item.teaches in moves:
        return Needless(f"{member.species} knows {item.teaches} already.")
    if not _would_help(item, member):
        return Needless("" if used else f"{item.name} would do nothing for {member.species}.")
    if item.role is ItemRole.EVOLVE and item.name not in species.evolves_with:
        raise CommandError(f"{item.name} does not make {member.species} evolve.")
    move = targets.one_of(command.move, moves, f"move of {member.species} called") if command.move else None
    if item.teaches:
        _require_learner(item.teaches, member, move, targets)
    is_last = used + 1 >= (command.count or 1) or targets.now.bag[item.name] == 1
    return Step(Use(item=item.name, member=place, move=move), is_last)


def _require_learner(new: str, member: Creature, old: str | None, targets: Targets) -> None:
    rulebook = targets.rulebook
    able = [one.species for one in targets.now.party if new in rulebook.species[one.species].teachable]
    if member.species not in able:
        raise CommandError(
            f"{member.species} cannot learn {new}. Of the party, {', '.join(able) or 'nobody'} can."
        )
    if old and rulebook.moves[old].ability and len(member.moves) == MOST_MOVES:
        raise CommandError(f"The game lets nobody forget {old}.")


def _would_help(item: Item, member: Creature) -> bool:
    match item.role:
        case ItemRole.HEAL:
            return bool(member.hp) and (member.hp < member.max_hp or member.status in item.cures)
        case ItemRole.CURE:
            return member.status in item.cures
        case ItemRole.REVIVE:
            return not member.hp
        case ItemRole.RESTORE_PP:
            return any(known.pp < known.max_pp for known in member.moves)
        case _:
            return True
