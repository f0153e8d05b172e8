"""Places, things, items, species and moves in words, as far as they are known."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import inf

from ...bridge.creatures import Creature, Effect, Item, ItemRole, Move, Rulebook, Species, Status
from ...bridge.facts import beaten
from ...bridge.geography import Area, Thing, ThingKind, Tile, WildTable
from ...bridge.mechanics.hunts import steps_to_rod
from ...bridge.subgoals import GoTo, PickUp, Subgoal, TalkTo, Train
from ..commands.targets import Targets
from ..commands.ways import why_no_way
from .reports import speech

MOST_LISTED = 8
FULL = 999  # an amount from here on means all
_UNSAID = (ThingKind.PERSON, ThingKind.ITEM, ThingKind.SIGN, ThingKind.DEVICE)  # the name says it
_ROLES = {
    ItemRole.HEAL: "restores {amount} HP",
    ItemRole.CURE: "medicine",
    ItemRole.REVIVE: "revives one that has fainted",
    ItemRole.RESTORE_PP: "restores {amount} PP",
    ItemRole.CAPTURE: "catches wild creatures",
    ItemRole.TEACH: "teaches {teaches}",
    ItemRole.REPEL: "keeps weak wild creatures off for {amount} steps, and is used on long walks unasked",
    ItemRole.BOOST: "raises {stat} for one battle",
    ItemRole.GROW: "makes a creature stronger for good",
    ItemRole.EVOLVE: "makes some species evolve",
    ItemRole.HOLD: "helps the creature that holds it",
    ItemRole.RIDE: "makes travel faster, and is used unasked",
    ItemRole.ESCAPE: "leaves a cave or the like at once, and is used unasked where that saves a long walk",
    ItemRole.KEY: "a key item",
    ItemRole.OTHER: "an item",
}


def counted(items: Mapping[str, int], rulebook: Rulebook) -> str:
    def entry(name: str, count: int) -> str:
        teaches = rulebook.items[name].teaches
        return name + (f" ({teaches})" if teaches else "") + (f" x{count}" if count > 1 else "")

    return ", ".join(entry(name, count) for name, count in items.items()) or "empty"


def creature_line(one: Creature, rulebook: Rulebook) -> str:
    def move(name: str, pp: int, max_pp: int) -> str:
        known = rulebook.moves[name]
        return f"{name} ({f'{known.type} {known.power}, ' if known.power else ''}PP {pp}/{max_pp})"

    state = "fainted" if not one.hp else f"HP {one.hp}/{one.max_hp}"
    state += "" if one.status is Status.NONE else f", {one.status}"
    held = f", holds {one.held}" if one.held else ""
    moves = ", ".join(move(*known[:3]) for known in one.moves)
    return f"{one.species} level {one.level}, {'/'.join(dict.fromkeys(one.types))}, {state}{held}: {moves}"


def exits(area: Area, targets: Targets) -> str:
    """The neighbouring areas, with the steps from the player."""
    seen, atlas = targets.situation.journal.areas_seen, targets.atlas
    others = dict.fromkeys(link.target.area for link in area.links if link.target.area != area.id)

    def entry(other: str) -> tuple[float, str]:
        steps = targets.reach.to_area(other)
        tags = ["no way now" if steps is None else _steps(steps), *["not visited"] * (other not in seen)]
        return inf if steps is None else steps, f"{atlas.areas[other].name} ({', '.join(tags)})"

    return "; ".join(words for _, words in sorted(map(entry, others))) or "none"


def things_line(area: Area, targets: Targets) -> str:
    """Who and what is there, nearest first, with what was tried. Signs and beaten trainers are grouped."""
    things = sorted(targets.known.things_in(area.id), key=targets.steps_to)
    signs = [one for one in things if one.kind is ThingKind.SIGN and one.title == one.name]
    signs = signs if len(signs) > 2 else []
    done = [one for one in things if beaten(one.id) in targets.now.facts]
    entries = [
        _thing(one, targets)
        for one in things
        if one not in (*signs, *done) and one.kind is not ThingKind.BOULDER
    ]
    if signs:
        unread = sum(_last_try(one, targets) == "" for one in signs)
        entries.append(f"{len(signs)} of {signs[0].title} ({unread} unread)")
    if done:
        entries.append(f"already beaten: {', '.join(map(targets.label, done))}")
    return "; ".join(entries) or "nothing"


def _thing(thing: Thing, targets: Targets) -> str:
    steps = targets.steps_to(thing)
    tags = [] if thing.kind in _UNSAID or thing.kind == thing.title else [str(thing.kind)]
    tags += ["item"] * (thing.kind is ThingKind.ITEM and "item" not in thing.title)
    tags += [*targets.known.contents(thing), "no way now" if steps == inf else _steps(steps)]
    tags += filter(None, [None if thing.kind is ThingKind.HEALER else _last_try(thing, targets)])
    stock = f", sells {_stock(thing, targets)}" if thing.stock else ""
    return f"{targets.label(thing)} ({', '.join(tags)}{stock})"


def _approach(thing: Thing) -> Subgoal:
    return PickUp(thing=thing.id) if thing.kind is ThingKind.ITEM else TalkTo(thing=thing.id)


def _last_try(thing: Thing, targets: Targets) -> str:
    journal = targets.situation.journal
    if (last := journal.last(_approach(thing))) is None:
        return "heard from" if thing.id in journal.heard else ""
    return (
        f"last try: {last.cause}"
        if last.failed
        else "tried"
        if last.chapter == journal.chapter
        else "tried earlier"
    )


def _stock(shop: Thing, targets: Targets) -> str:
    items = (targets.rulebook.items[name] for name in shop.stock)
    return ", ".join(f"{one.name}{f' ({one.teaches})' if one.teaches else ''} {one.price}" for one in items)


def _steps(count: float) -> str:
    return f"{count} step{'s' * (count != 1)}"


def _way(subgoal: Subgoal, targets: Targets) -> str:
    if (steps := targets.reach.to_subgoal(subgoal)) is None:
        return why_no_way(subgoal, targets)
    between = [targets.atlas.areas[area].name for area in targets.reach.way(subgoal)[1:-1]]
    return f"{_steps(steps)} away" + (f", through {', '.join(between)}." if between else ".")


def area_entry(area: Area, targets: Targets) -> Iterator[str]:
    visited = area.id in targets.situation.journal.areas_seen
    way = "You are here." if area is targets.here else _way(GoTo(area=area.id), targets)
    yield f"{area.name}, {'visited' if visited else 'not visited'}. {way}"
    yield f"Exits: {exits(area, targets)}."
    if targets.known.has_seen(area.id):
        yield f"There: {things_line(area, targets)}."
    for table in targets.known.tables(area.id):
        if table.tile is Tile.GRASS:
            ground = _way(Train(level=2, area=area.id), targets)
            yield f"Wild, with levels: {_table_line(table)}. Their ground: {ground}"
        else:
            yield f"Wild {_method(table)}: {_table_line(table)}."
    if area.preserve and (terms := targets.atlas.admission) and targets.known.tables(area.id):
        yield f"A visit costs {terms.fee}, for {terms.steps} steps and {terms.balls} balls, with no fighting."


def _table_line(table: WildTable) -> str:
    shares = Counter[str]()
    for one in table.encounters:
        shares[one.species] += round(100 * one.chance)
    levels = {name: [one.level for one in table.encounters if one.species == name] for name in shares}
    return ", ".join(
        f"{name} {min(levels[name])}-{max(levels[name])} ({share}%)" for name, share in shares.most_common()
    )


def _method(table: WildTable) -> str:
    return f"with the {table.rod}" if table.rod else "on water" if table.tile is Tile.WATER else "on foot"


def thing_entry(thing: Thing, targets: Targets) -> Iterator[str]:
    area, known = targets.atlas.areas[thing.position.area], targets.known
    state = ", beaten" * (beaten(thing.id) in targets.now.facts)
    where = f"in {area.name} at {thing.position.x},{thing.position.y}"
    yield f"{targets.label(thing)}, {thing.kind}{state}, {where}. {_way(_approach(thing), targets)}"
    if team := known.team(thing):
        yield f"Team: {', '.join(f'{one.species} {one.level}' for one in team)}."
    if thing.stock:
        yield f"Sells {_stock(thing, targets)}."
    yield from [speech(said, targets) for said in known.heard if said.thing == thing.id][-3:]


def shop_lines(shops: Iterable[Thing], targets: Targets) -> Iterator[str]:
    for shop in sorted(shops, key=targets.steps_to):
        yield _thing(shop, targets).replace(targets.label(shop), targets.full_label(shop), 1)


def item_entry(item: Item, targets: Targets) -> Iterator[str]:
    now, rulebook = targets.now, targets.rulebook
    effect = _ROLES[item.role].format(
        **vars(item) | {"amount": "all" if item.amount >= FULL else item.amount}
    )
    cures = f"; cures {', '.join(sorted(item.cures))}" if item.cures else ""
    price = f" It costs {item.price}, and sells for less." if item.price and not item.permanent else ""
    stored = f", and {now.stored_items[item.name]} in storage" if item.name in now.stored_items else ""
    yield f"{item.name}: {effect}{cures}.{price} You have {now.bag.get(item.name, 0)}{stored}."
    if sellers := sorted(targets.known.sellers(item.name), key=targets.steps_to):
        yield f"Sold by {', '.join(map(targets.full_label, sellers[:MOST_LISTED]))}."
    if lying := [one for one in targets.known.things if item.name in targets.known.contents(one)]:
        lying.sort(key=targets.steps_to)
        yield f"To pick up: {', '.join(map(targets.full_label, lying[:MOST_LISTED]))}."
    if item.teaches:
        yield from move_entry(rulebook.moves[item.teaches], targets)


def move_entry(move: Move, targets: Targets) -> Iterator[str]:
    rulebook, known = targets.rulebook, targets.known
    power = f"power {move.power}, {'special' if move.special else 'physical'}" if move.power else "no damage"
    effect = "" if move.effect in (Effect.NONE, Effect.OTHER) else f", effect: {move.effect}"
    ability = f" Outside battle it lets you {move.ability}." if move.ability else ""
    yield f"{move.name}: {move.type}, {power}, accuracy {move.accuracy:.0%}, {move.pp} PP{effect}.{ability}"
    if not (teachers := [item.name for item in known.items if item.teaches == move.name]):
        return
    owned = (*targets.now.party, *targets.now.stored)
    able = [one.species for one in owned if move.name in rulebook.species[one.species].teachable]
    yield f"{teachers[0]} teaches it. Of yours, {', '.join(able) or 'none'} can learn it."
    if move.ability:
        wild = (
            f"{name} in {place}"
            for name, place in _wildlife(targets)
            if move.name in rulebook.species[name].teachable
        )
        yield f"Wild ones that can, nearest first: {', '.join(list(wild)[:MOST_LISTED]) or 'none known'}."


def _wildlife(targets: Targets) -> list[tuple[str, str]]:
    """Each known species with each place that it lives in, nearest first. It says how, if not on foot."""
    now, atlas, reach = targets.now, targets.atlas, targets.reach
    found: dict[tuple[str, Area], list[tuple[float, str]]] = {}
    rods = {None: 0} | {
        rod: steps_to_rod(rod, now, atlas, reach)
        for rod in {table.rod for area in atlas.areas.values() for table in area.water}
    }
    for area in atlas.areas.values():
        for table in targets.known.tables(area.id):
            steps, errand = reach.to_wild(area.id, table), rods[table.rod]
            way = inf if steps is None or errand is None else steps + errand, _method(table)
            for name in dict.fromkeys(one.species for one in table.encounters):
                found.setdefault((name, area), []).append(way)

    def place(area: Area, ways: list[tuple[float, str]]) -> str:
        methods = " or ".join(method for _, method in ways)
        return area.name if methods == "on foot" else f"{area.name} ({methods})"

    nearest = sorted(found.items(), key=lambda entry: min(entry[1])[0])
    return [(name, place(area, ways)) for (name, area), ways in nearest]


def species_entry(kind: Species, targets: Targets) -> Iterator[str]:
    rulebook, now = targets.rulebook, targets.now
    stats = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in kind.base._asdict().items())
    yield f"{kind.name}: {'/'.join(dict.fromkeys(kind.types))}. Base HP {kind.base_hp}, {stats}."
    yield weaknesses(kind.types, rulebook)
    learned: dict[str, int] = {}
    for level in range(2, 61):
        for move in rulebook.typical(kind.name, level).moves:
            learned.setdefault(move.name, level)
    moves = (f"{name} {level}" if level > 2 else name for name, level in learned.items())
    yield f"Moves by level: {', '.join(moves)}."
    teachers = [item for item in targets.known.items if item.teaches in kind.teachable]
    useful = [one for one in teachers if one.name in now.bag or rulebook.moves[one.teaches or ""].ability]
    if useful:
        yield f"It can be taught, among others: {', '.join(f'{one.teaches} ({one.name})' for one in useful)}."
    if kind.evolves_with:
        yield f"It evolves with {' or '.join(sorted(kind.evolves_with))}."
    homes = [place for name, place in _wildlife(targets) if name == kind.name]
    yield f"Known to live in: {', '.join(homes[:MOST_LISTED]) or 'nowhere yet'}."
    yield from (
        f"Yours: {creature_line(one, rulebook)}"
        for one in (*now.party, *now.stored)
        if one.species == kind.name
    )


def effectiveness(attack: str, types: tuple[str, ...], rulebook: Rulebook) -> float | None:
    """The multiplier of a type of attack, measured with the game's damage formula."""
    moves = [one for one in rulebook.moves.values() if one.type == attack and one.power >= 20]
    if not moves:
        return None
    move = min(moves, key=lambda one: (one.effect is not Effect.NONE, abs(one.power - 80))).name
    dummy = rulebook.typical(next(iter(rulebook.species)), 100)
    everyone = {kind for species in rulebook.species.values() for kind in species.types}
    damages = sorted(rulebook.damage(dummy, replace(dummy, types=(kind,)), move).high for kind in everyone)
    usual, dealt = damages[len(damages) // 2], rulebook.damage(dummy, replace(dummy, types=types), move).high
    return min((0, 0.25, 0.5, 1, 2, 4), key=lambda factor: abs(factor * usual - dealt))


def weaknesses(types: tuple[str, ...], rulebook: Rulebook) -> str:
    attacks = sorted({move.type for move in rulebook.moves.values()})
    factors = ((attack, effectiveness(attack, types, rulebook)) for attack in attacks)
    listed = ", ".join(f"{attack} x{factor:g}" for attack, factor in factors if factor not in (None, 1))
    return f"Damage taken from: {listed or 'every type x1'}."


def matchup(first: Creature, second: Creature, rulebook: Rulebook) -> Iterator[str]:
    """What each one's attacks would do to the other."""
    for attacker, defender in ((first, second), (second, first)):
        hits = ((known.name, rulebook.damage(attacker, defender, known.name)) for known in attacker.moves)
        shares = [
            f"{name} {hit.low / defender.max_hp:.0%}-{hit.high / defender.max_hp:.0%}"
            for name, hit in hits
            if rulebook.moves[name].power
        ]
        who = f"{attacker.species} {attacker.level} (speed {attacker.stats.speed})"
        yield f"{who} deals to {defender.species}: {', '.join(shares) or 'nothing'}."
