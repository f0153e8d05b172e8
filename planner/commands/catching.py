"""The `catch` command, and the places with wild creatures that it and `train` name."""

import re

from ...bridge.creatures import ItemRole
from ...bridge.geography import Area, Thing, ThingKind
from ...bridge.mechanics.hunts import can_pay_admission, hunts, steps_to_rod
from ...bridge.mechanics.remedies import carried
from ...bridge.subgoals import Catch, GoTo
from .grammar import Command, CommandError
from .steps import Step
from .targets import Targets


def hunting_ground(place: str, targets: Targets, on_foot: bool) -> Area | Step:
    """The named area with wild creatures, or the way there if it has not been seen."""
    areas, known = targets.areas(place), targets.known
    if inhabited := [area for area in areas if (known.wild if on_foot else known.tables)(area.id)]:
        return inhabited[0]
    if not known.has_seen(areas[0].id):
        return Step(GoTo(area=areas[0].id), is_last=False)
    raise CommandError(f"No wild creatures are met on foot in {areas[0].name}.")


def catch(command: Command, targets: Targets) -> Step:
    typed = [name for name in re.split(r",|\bor\b", command.what) if name.strip()]
    species = tuple(
        targets.one_of(name.strip(), targets.rulebook.species, "species called") for name in typed
    )
    wanted, known, now, atlas = " or ".join(species), targets.known, targets.now, targets.atlas
    named = targets.areas(command.place) if command.place else atlas.areas.values()
    homes = [(area, table) for area, table in known.habitats(species) if area in named]
    standing = [one for one in _standing(species, targets) if atlas.areas[one.position.area] in named]
    if standing and not homes:
        _require_balls(targets)
        return Step(Catch(species=species, thing=min(standing, key=targets.steps_to).id))
    if command.place and not homes:
        if isinstance(ground := hunting_ground(command.place, targets, on_foot=False), Step):
            return ground
        residents = (one.species for table in known.tables(ground.id) for one in table.encounters)
        raise CommandError(
            f"No {wanted} lives in {ground.name}. It has {', '.join(dict.fromkeys(residents))}."
        )
    if not homes:
        raise CommandError(
            f"You know of no place where {wanted} lives. Name one to look in. For a creature that stands "
            f"in the world, give `orders catch {species[0]}`, and then challenge it."
        )
    found = hunts(species, homes, now, atlas, targets.rulebook, targets.reach)
    found = [one for one in found if one.area.preserve or _has_balls(targets)] or found
    home, table = (found[0].area, found[0].table) if found else homes[0]
    subgoal = Catch(species=species, area=home.id)
    if not home.preserve:
        _require_balls(targets)
    elif atlas.admission and not can_pay_admission(now, atlas):
        raise CommandError(f"A visit to {home.name} costs {atlas.admission.fee}, and you have {now.money}.")
    if steps_to_rod(table.rod, now, atlas, targets.reach) is None:
        raise CommandError(f"{wanted} takes the {table.rod} in {home.name}, and no way to one is open.")
    if not found and targets.reach.to_subgoal(subgoal) is not None:  # by a rod that is not known of
        raise CommandError(f"No way is open to where {wanted} lives in {home.name}.")
    return Step(subgoal)


def _standing(species: tuple[str, ...], targets: Targets) -> list[Thing]:
    creatures = (thing for thing in targets.known.things if thing.kind is ThingKind.CREATURE)
    return [thing for thing in creatures if any(one.species in species for one in targets.known.team(thing))]


def _has_balls(targets: Targets) -> bool:
    nets = carried(targets.now.bag, targets.rulebook, ItemRole.CAPTURE)
    return any(net.name not in targets.situation.plans.orders.keep for net in nets)


def _require_balls(targets: Targets) -> None:
    if not _has_balls(targets):
        kept = bool(carried(targets.now.bag, targets.rulebook, ItemRole.CAPTURE))
        raise CommandError(f"The bag has nothing to catch it with{' that the orders allow' * kept}.")
