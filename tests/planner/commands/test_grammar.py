"""The parser of commands, and the matching of names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tallgrass.planner.commands.grammar import VERBS, Command, CommandError, parse
from tallgrass.planner.commands.names import best_matches, name_words, nearest_names

EXAMPLES = {
    "go to Pewter Gym": Command("go", "pewter gym"),
    "go pokemon center": Command("go", "pokemon center"),
    "Go to Route 2 at (5, 10)": Command("go", "route 2", cell=(5, 10)),
    "go to Route 5 anyway": Command("go", "route 5", insists=True),
    "talk to Oak": Command("talk", "oak"),
    "challenge Brock": Command("challenge", "brock"),
    "examine poster in Game Corner": Command("examine", "poster", place="game corner"),
    "take Squirtle": Command("take", "squirtle"),
    "pick up the item ball #2": Command("take", "item ball #2"),
    "talk to guard, answer no": Command("talk", "guard", answers=("no",)),
    "Talk to girl on Roof and answer YES, Poké Ball.": Command(
        "talk", "girl", place="roof", answers=("YES", "Poké Ball")
    ),
    "heal": Command("heal"),
    "heal at Pewter City": Command("heal", place="pewter city"),
    "buy 3 potions": Command("buy", "potions", count=3),
    "buy fresh water": Command("buy", "fresh water"),
    "buy up to ten X Attack in Celadon": Command("buy", "x attack", place="celadon", count=10, at_most=True),
    "buy 2 x special": Command("buy", "x special", count=2),
    "sell all nuggets": Command("sell", "nuggets"),
    "toss potion x2": Command("toss", "potion", count=2),
    "fetch Silph Scope from the PC": Command("fetch", "silph scope"),
    "use Poke Flute on Snorlax": Command("use", "poke flute", target="snorlax"),
    "teach TM24 to Pikachu over Growl": Command("teach", "tm24", target="pikachu", move="growl"),
    "catch Oddish in Route 6": Command("catch", "oddish", place="route 6"),
    "train Squirtle to 14 in Viridian Forest": Command(
        "train", "squirtle", place="viridian forest", level=14
    ),
    "train Porygon2 on Route 1 to level 9": Command("train", "porygon2", place="route 1", level=9),
    "train to 9": Command("train", level=9),
    "lead Lapras": Command("lead", "lapras"),
    "choose 2": Command("choose", "2"),
    "choose Lemonade": Command("choose", "lemonade"),
    "press up up a": Command("press", buttons=("up", "up", "a")),
    "press A, left x3": Command("press", buttons=("a", "left", "left", "left")),
}
SEEDED = settings(derandomize=True, max_examples=150, deadline=None)
_WORDS = "to in at on over answer anyway up all the , # 0 3 101 x2 (1,2) potion é ² ٣"
PIECES = [*VERBS, *_WORDS.split()]


@pytest.mark.parametrize("line", EXAMPLES)
def test_an_example_parses(line):
    assert parse(line) == EXAMPLES[line]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "empty"),
        ("tlak to Oak", "nearest names: .*talk"),
        ("dance", "starts with one of"),
        ("go to", "needs a name"),
        ("talk to Oak in", "before it names its place"),
        ("buy 0 potions", "from 1 to 99"),
        ("buy -3 potions", "from 1 to 99"),
        ("train Squirtle", "needs a level"),
        ("train Squirtle to 101", "from 2 to 100"),
        ("press jump", "no button 'jump'"),
        ("press a x51", "1 to 50 buttons"),
        ("heal, answer no", "Answers go after a talk"),
        ("go " + "x" * 300, "at most 300"),
    ],
)
def test_a_mistake_is_named(line, words):
    with pytest.raises(CommandError, match=words):
        parse(line)


@SEEDED
@given(st.text(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=8).map(" ".join))
def test_any_text_is_a_command_or_a_command_error(line):
    try:
        assert parse(line).verb in VERBS
    except CommandError as error:
        assert str(error).endswith(".")


@SEEDED
@given(st.sampled_from([line for line, one in EXAMPLES.items() if not one.answers]), st.randoms())
def test_case_and_spacing_do_not_matter(line, rng):
    typed = "".join(rng.choice([letter.lower(), letter.upper()]) for letter in line)
    typed = " " + "".join(word + rng.choice([" ", "  ", "\t", "\u00a0"]) for word in typed.split())
    assert parse(typed) == EXAMPLES[line]


@SEEDED
@given(st.text("bcdfgijklmnpqrvw", min_size=3, max_size=9), st.integers(1, 99), st.text("bdgkl", min_size=3))
def test_the_parts_of_a_purchase_come_back(item, count, place):
    place = place[:20]
    assert parse(f"buy {count} {item} in the {place}") == Command("buy", item, place=place, count=count)


NAMES = [
    *("POKé BALL", "POTION", "SUPER POTION", "OAK's PARCEL", "S.S.TICKET", "TM05", "BERRY", "NIDORAN♀"),
    *("NIDORAN♂", "Pewter City", "Pewter Gym", "Route 1", "Route 11", "Mt. Moon 1F", "Mt. Moon B1F", "LASS"),
]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("pokeballs", ["POKé BALL"]),
        ("Poke Balls", ["POKé BALL"]),
        ("the potions", ["POTION"]),
        ("oak’s parcel", ["OAK's PARCEL"]),
        ("parcel", ["OAK's PARCEL"]),
        ("SS ticket", ["S.S.TICKET"]),
        ("tm 5", ["TM05"]),
        ("berries", ["BERRY"]),
        ("lasses", ["LASS"]),
        ("nidoran f", ["NIDORAN♀"]),
        ("nidoran", ["NIDORAN♀", "NIDORAN♂"]),
        ("Pewter City Gym", ["Pewter Gym"]),
        ("route 1", ["Route 1"]),
        ("route 1 1", ["Route 1"]),
        ("mt moon 1f", ["Mt. Moon 1F"]),
        ("hyper potion", []),
        ("the", []),
    ],
)
def test_a_typed_name_finds_its_own(typed, found):
    assert best_matches(typed, NAMES, lambda name: (name,)) == found


@SEEDED
@given(st.text("abdefghilmnorsuxz", min_size=3, max_size=8))
def test_a_plural_is_its_singular(word):
    plural = word + ("es" if word.endswith(("s", "x", "z", "sh")) else "s")
    assert name_words(plural) == name_words(word)


def test_a_misspelt_name_brings_the_nearest():
    assert nearest_names("Pewtr Gym", NAMES)[0] == "Pewter Gym"
    assert nearest_names("zzz", NAMES) == []
