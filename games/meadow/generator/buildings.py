"""What is behind each kind of door."""

from ....bridge.facts import beaten, gone
from ....bridge.story import RouteStep
from ....bridge.subgoals import TalkTo
from ..layout import MILESTONE_FLAGS, STARTER_FLAG, Kind
from . import indoors, scripts, tables
from .art import Look, Terrain
from .cast import Cast
from .plot import Figure, Plot, Port
from .scripts import ask, join, once_set, say, set_flag

STARTER_LEVEL = 5


def _room(name: str, size: tuple[int, int], door: Port) -> Plot:
    return indoors.room(name, f"in {name}", size, door)


def house(cast: Cast, door: Port) -> Plot:
    owner = cast.names.person()
    name = cast.wording.noun("house", owner.split()[-1])
    plot = indoors.room(name, f"in {name} in {door.plot.name}", (8, 7), door)
    indoors.furnish(plot)
    cast.bystander(plot, owner)
    if cast.rng.random() < 0.5:
        cast.bystander(plot)
    return plot


def inn(cast: Cast, door: Port, land: str) -> Plot:
    plot = _room(cast.wording.noun("inn", land), (9, 7), door)
    script = ask("Welcome! Shall I tend to your team?") + scripts.HEAL + say("There. Fresh as daisies.")
    plot.add(indoors.counter(plot), cast.names.person("Healer"), Kind.HEALER, Look.HEALER, script)
    corner = plot.width - 1, 1
    plot.paint(corner, Terrain.CHEST)
    plot.keep_clear((corner[0], 2))
    plot.add(corner, "Creature Bunk", Kind.STORAGE, None, scripts.CHEST)
    plot.scatter(Terrain.TABLE, 2)
    cast.bystander(plot)
    return plot


def shop(cast: Cast, door: Port, land: str, stock: tuple[str, ...]) -> Plot:
    plot = _room(cast.wording.noun("shop", land), (7, 7), door)
    script = say("Good day! What will it be?") + scripts.TRADE
    clerk = plot.add(indoors.counter(plot), cast.names.person("Grocer"), Kind.SHOP, Look.LAD, script)
    clerk.goods = tuple(map(cast.items.index, stock))
    plot.scatter(Terrain.SHELF, 2, (2, 2))
    cast.bystander(plot)
    return plot


def lodge(cast: Cast, door: Port, land: str) -> Plot:
    """Where the player picks the first creature out of three baskets."""
    plot = _room(cast.wording.noun("lodge", land), (9, 7), door)
    advice = say(
        "Beat the three Wardens for their badges, and you may face the Champion.",
        "Long grass hides wild creatures. Inns heal for free. And do listen to people!",
    )
    script = once_set(STARTER_FLAG, advice) + say("Each basket holds a creature. Choose one!")
    plot.add(
        (plot.width - 2, 1), cast.names.person(cast.wording.noun("keeper")), Kind.PERSON, Look.ELDER, script
    )
    plot.terrain[1, :2] = Terrain.SHELF
    picks = []
    for species in tables.STARTERS:
        name, element = cast.species_name(species), tables.SPECIES_ELEMENTS[species]
        basket = plot.add((3 + species, 2), cast.wording.noun("basket", name), Kind.PERSON, Look.BASKET)
        basket.gone_flag = cast.new_flag()
        basket.script = (
            once_set(STARTER_FLAG, say("It is waiting for another traveller."))
            + ask(f"Take {name}, the {element} creature?")
            + join(species, STARTER_LEVEL)
            + set_flag(STARTER_FLAG)
            + set_flag(basket.gone_flag)
            + say(f"{name} joined your team!")
        )
        about = f"A basket {plot.where} holds {name}, a first creature of the {element} type."
        take = TalkTo(thing=basket.id, until=("starter",))
        picks.append(cast.deed(f"take:{basket.id}", about, take, ("!starter",), (gone(basket.id),)))
    cast.route.append(RouteStep(subgoal=cast.rng.choice(picks)))
    return plot


def hall(cast: Cast, door: Port, name: str, title: str) -> Figure:
    """Returns its master, who has no team yet."""
    plot = _room(name, (9, 10), door)
    indoors.colonnade(plot)
    master = plot.add((plot.width // 2, 1), cast.names.person(title), Kind.TRAINER, Look.WARDEN)
    return master


def challenge(
    cast: Cast, master: Figure, team: list[tuple[int, int]], milestone: str, prize: str, after: bytes
) -> TalkTo:
    dare = say(f"So you have come for {prize}.") + ask(
        "Are you ready for our match?", say("Come back when you are.")
    )
    cast.rival(master, team, MILESTONE_FLAGS[milestone], dare, after)
    subgoal = TalkTo(thing=master.id, until=(milestone,))
    cast.deed(
        f"beat:{master.id}",
        f"{master} gives {prize} to whoever wins a match.",
        subgoal,
        gives=(beaten(master.id),),
    )
    return subgoal
