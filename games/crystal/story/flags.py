"""The story's facts, and where the game keeps each."""

from ....bridge.facts import Ability, Condition, beaten, gone

BADGES = (
    *("zephyr-badge", "hive-badge", "plain-badge", "fog-badge"),
    *("mineral-badge", "storm-badge", "glacier-badge", "rising-badge"),
)
BADGE_FOR = {
    Ability.LIGHT: "zephyr-badge",
    Ability.CUT: "hive-badge",
    Ability.PUSH: "plain-badge",
    Ability.SWIM: "fog-badge",
    Ability.FLY: "storm-badge",
    Ability.CALM: "glacier-badge",
    Ability.CLIMB: "rising-badge",
}
IN_CONTEST, MASTER_SWITCH = "in-contest", "master-switch-on"
SUNDAY_GIFT, EGG_CALL_DUE = "got-sunday-gift", "egg-call-due"
BIRD_DRIVEN = "bird-driven-from-{}"
_ELITE = ("will", "koga", "bruno", "karen", "lance")


def switch_on(number: int) -> str:
    return f"switch-{number}-on"


def shutter_open(number: int) -> str:
    return f"shutter-{number}-open"


def lift_at(floor: str) -> str:
    return f"lift-at:{floor}"


# By the number of the game's flag. The starters are in the order of the rival's teams against them.
STARTERS = {"took-water-starter": 28, "took-grass-starter": 29, "took-fire-starter": 27}
EVENTS = {
    "got-starter": 26,
    **STARTERS,
    "got-mystery-egg": 30,
    "gave-mystery-egg": 31,
    "got-egg": 45,
    "got-miracle-seed": 93,
    "kurt-set-out": 1786,
    "cleared-well": 43,
    "herded-bird": 41,
    "got-charcoal": 94,
    "got-mystic-water": 77,
    "got-headbutt": 95,
    "got-rock-smash": 75,
    "got-hm01": 16,
    "got-hm02": 17,
    "got-hm03": 18,
    "got-hm04": 19,
    "got-hm05": 20,
    "got-hm06": 21,
    "got-hm07": 1672,
    "got-bicycle": 91,
    "got-old-rod": 23,
    "got-good-rod": 24,
    "got-itemfinder": 90,
    "got-sludge-bomb": 89,
    "got-dratini": 189,
    "got-master-ball": 124,
    "whitney-crying": 40,
    "met-floria": 185,
    "visited-floria": 186,
    "got-squirtbottle": 92,
    "moved-odd-tree": 1784,
    "tower-floor-broke": 818,
    "woke-beasts": 123,
    "heard-of-sickness": 55,
    "got-medicine": 35,
    "jasmine-returned": 32,
    "calmed-lake": 1873,
    "joined-lance": 96,
    "found-hideout": 738,
    "cameras-off": 739,
    "heard-first-password": 769,
    "heard-second-password": 770,
    "heard-last-password": 767,
    "opened-office": 771,
    "opened-transmitter-room": 768,
    "beat-office-boss": 1396,
    "beat-transmitter-boss": 1392,
    "cleared-hideout": 34,
    "beat-false-director": 1395,
    "opened-basement": 73,
    "got-card-key": 74,
    "opened-tower-shutter": 37,
    "freed-radio-tower": 33,
    "got-dragonbreath": 15,
    MASTER_SWITCH: 726,
    **{switch_on(number): 723 + number - 1 for number in range(1, 4)},
    **{shutter_open(number): 727 + number - 1 for number in range(1, 12)},
    **{f"{name}-entrance-shut": 777 + 2 * place for place, name in enumerate(_ELITE)},
    **{f"{name}-exit-open": 778 + 2 * place for place, name in enumerate(_ELITE)},
}
# The game forgets these when the player comes back to the League's door.
LEAGUE_FACTS = frozenset(
    fact
    for name in _ELITE
    for fact in (f"{name}-entrance-shut", f"{name}-exit-open", beaten(f"{name}s-room/{name}"))
)

# By the map whose scene number shows each.
SCENES = {
    "got-phone": ("home-1f", 1),
    "choosing-starter": ("elms-lab", 1),
    "rival-in-azalea": ("azalea-town", 1),
    "stopping-transmitter": ("hideout-b2f", 2),
    "tower-seized": ("mahogany-town", 1),
    "beat-rival-underground": ("switch-room", 1),
    "beat-rival-on-victory-road": ("victory-road", 1),
    "showed-badges": ("victory-road-gate", 1),
    "sages-stand-aside": ("tin-tower-gate", 1),
}
# Those that follow from others.
DERIVED: dict[str, Condition] = {
    "heard-of-egg": ("zephyr-badge", f"!{EGG_CALL_DUE}"),
    "heard-out-eusine": ("woke-beasts", gone("burned-tower-b1f/man")),
    "beat-rival-in-azalea": ("cleared-well", "!rival-in-azalea"),
    "whitney-calmed": (beaten("goldenrod-gym/whitney"), "!whitney-crying"),
}
