"""What is in the bag, and which item to use for what."""

from collections.abc import Container, Mapping

from ..creatures import Creature, Item, ItemRole, Rulebook


def carried(bag: Mapping[str, int], rules: Rulebook, *roles: ItemRole) -> list[Item]:
    """The items in the bag that have one of these roles."""
    return [item for name, count in bag.items() if count and (item := rules.items[name]).role in roles]


def free_places(bag: Mapping[str, int], rules: Rulebook) -> int:
    """How many more kinds of item the bag has room for."""
    return rules.bag_size - sum(rules.items[name].bulky for name in bag)


def worth_holding(creature: Creature, item: Item, rules: Rulebook) -> bool:
    """Whether the item beats what the creature holds. One that favours its own type is best."""

    def merit(one: Item | None) -> int:
        if one is None or one.role is not ItemRole.HOLD:
            return 0
        return 1 if one.favours is None else 2 * (one.favours in creature.types)

    return merit(item) > merit(rules.items.get(creature.held or ""))


def potion_for(creature: Creature, bag: Mapping[str, int], rules: Rulebook) -> Item | None:
    """The cheapest potion that restores most of the missing HP, or failing that the strongest."""
    missing, potions = creature.max_hp - creature.hp, carried(bag, rules, ItemRole.HEAL)
    if not missing or not potions:
        return None
    enough = [item for item in potions if item.amount >= 0.8 * missing]
    if not enough:
        return max(potions, key=lambda item: item.amount)
    return min(enough, key=lambda item: (creature.status not in item.cures and bool(item.cures), item.price))


def cure_for(creature: Creature, bag: Mapping[str, int], rules: Rulebook) -> Item | None:
    """The cheapest item that cures the creature's status. One that also heals is preferred below half HP."""
    cures = [
        item for item in carried(bag, rules, ItemRole.CURE, ItemRole.HEAL) if creature.status in item.cures
    ]
    hurt = creature.hp < creature.max_hp / 2
    return min(cures, key=lambda item: (hurt and not item.amount, item.price), default=None)


def emptiest_attack(creature: Creature, rules: Rulebook) -> int | None:
    """The place of the attack that would gain most from more PP."""
    gains = [
        ((known.max_pp - known.pp) / known.max_pp * rules.moves[known.name].power, place)
        for place, known in enumerate(creature.moves)
    ]
    gain, place = max(gains, default=(0, 0))
    return place if gain else None


def least_useful(bag: Mapping[str, int], rules: Rulebook, keep: Container[str] = ()) -> Item | None:
    """The bulky item that would be missed least: what may open a way goes last, after medicine and balls."""

    def use(item: Item) -> tuple[bool, bool, bool, int]:
        is_key = item.role in (ItemRole.KEY, ItemRole.RIDE)
        idle = item.role in (ItemRole.OTHER, ItemRole.TEACH, ItemRole.EVOLVE)
        return is_key, item.permanent, not idle, item.price * bag[item.name]

    spare = (item for item in carried(bag, rules, *ItemRole) if item.bulky and item.name not in keep)
    return min(spare, key=use, default=None)
