"""The story's facts: for each, the bit in the game's table of events that shows it."""

from ....bridge.facts import Ability

BADGES = tuple(
    f"{name}-badge"
    for name in ("boulder", "cascade", "thunder", "rainbow", "soul", "marsh", "volcano", "earth")
)
BADGE_FOR = {
    Ability.LIGHT: "boulder-badge",
    Ability.CUT: "cascade-badge",
    Ability.FLY: "thunder-badge",
    Ability.PUSH: "rainbow-badge",
    Ability.SWIM: "soul-badge",
}

EVENTS = {
    "followed-oak": 0x021,
    "got-starter": 0x022,
    "fought-rival-in-lab": 0x023,
    "got-town-map": 0x018,
    "got-pokedex": 0x025,
    "got-parcel": 0x039,
    "got-tm42": 0x029,
    "got-old-amber": 0x069,
    "beat-rival-in-cerulean": 0x098,
    "got-bicycle": 0x0C0,
    "beat-rival-in-tower": 0x0EF,
    "calmed-ghost": 0x10F,
    "got-flute": 0x128,
    "got-bike-voucher": 0x151,
    "second-lock-open": 0x160,
    "first-lock-open": 0x161,
    "got-tm41": 0x180,
    "got-tm13": 0x18C,
    "got-tm48": 0x18D,
    "got-tm49": 0x18E,
    "got-tm18": 0x18F,
    "found-hideout": 0x1B9,
    "got-coin-case": 0x1E0,
    "got-hm04": 0x238,
    "in-safari": 0x24F,
    "mansion-switch-on": 0x278,
    **{f"quiz-door-{door}-open": 0x2A8 + door for door in range(1, 7)},
    "got-tm35": 0x2D7,
    "got-tm29": 0x3B0,
    "got-potion-sample": 0x3C0,
    "got-hm05": 0x3D8,
    "got-tm39": 0x480,
    "woke-route-12-snorlax": 0x48F,
    "woke-route-16-snorlax": 0x4C9,
    "got-hm02": 0x4CE,
    "rescued-fuji": 0x4CF,
    "beat-rival-before-league": 0x526,
    "road-2f-first-plate-down": 0x538,
    "road-2f-second-plate-down": 0x53F,
    "got-nugget": 0x540,
    "ran-cell-separator": 0x55B,
    "got-ticket": 0x55C,
    "agreed-to-help-bill": 0x55E,
    "got-dome-fossil": 0x57E,
    "got-helix-fossil": 0x57F,
    "got-hm01": 0x5E0,
    "ship-left": 0x5E2,
    "road-3f-plate-down": 0x660,
    "lift-key-dropped": 0x6A6,
    "got-tm36": 0x6FF,
    "beat-rival-in-silph": 0x740,
    "got-master-ball": 0x78D,
    "got-hm03": 0x880,
    "lance-door-shut": 0x8FF,
    "beat-champion": 0x901,
    "road-1f-plate-down": 0x917,
    **{f"seafoam-{floor}-hole-{hole + 1}-filled": first + hole for hole in (0, 1) for floor, first in (
        ("1f", 0x50E), ("b1f", 0x9C0), ("b2f", 0x9C8), ("b3f", 0x9D0)
    )},
}  # fmt: skip

# Trainers whose battles are scripted, so that the cartridge has no table entry for their event.
SCRIPTED_TRAINERS = {
    "pewter-gym/brock": 0x077,
    "cerulean-gym/misty": 0x0BF,
    "vermilion-gym/lt-surge": 0x167,
    "celadon-gym/erika": 0x1A9,
    "fuchsia-gym/koga": 0x259,
    "saffron-gym/sabrina": 0x361,
    "cinnabar-gym/blaine": 0x299,
    "viridian-gym/giovanni": 0x051,
    "cerulean-city/rocket": 0x0A7,
    "route-24/rocket": 0x541,
    "mt-moon-b2f/super-nerd": 0x579,
    "fighting-dojo/blackbelt-1": 0x351,
    "rocket-hideout-b4f/giovanni": 0x6A7,
    "silph-co-11f/giovanni": 0x78F,
    **{f"cinnabar-gym/{label}": 0x29A + place for place, label in enumerate((
        "super-nerd-1", "burglar-1", "super-nerd-2", "burglar-2", "super-nerd-3", "burglar-3", "super-nerd-4"
    ))},
}  # fmt: skip

# Facts that the reader works out from more than one bit.
ANY_FOSSIL = "got-fossil"
CAN_ENTER_SAFARI = "can-pay-for-safari"
CAN_PASS_GUARDS = "drink-for-guards"
GAVE_DRINK = "gave-guards-a-drink"
GOT_LAPRAS = "got-lapras"
BEAT_RIVAL_ON_SHIP = "beat-rival-on-ship"
TEN_SPECIES = "ten-species"
# By the species number of the starter that the rival took.
STARTERS = {0xB1: "took-fire-starter", 0x99: "took-water-starter", 0xB0: "took-grass-starter"}


def first_switch_in(bin_number: int) -> str:
    return f"first-switch-in-bin-{bin_number}"


def second_switch_in(bin_number: int) -> str:
    return f"second-switch-in-bin-{bin_number}"


def lift_at(lift: str, floor: str) -> str:
    return f"{lift}-at-{floor}"


def unlocked(door: str) -> str:
    return f"unlocked:{door}"
