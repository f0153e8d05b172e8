import random
from dataclasses import replace

import pytest
from tallgrass.bridge.creatures import Creature, Stats
from tallgrass.bridge.nuzlocke.roster import Roster


def creature(species, experience, mark=0, hp=20):
    return Creature(
        species, 5, hp, 20, Stats(9, 9, 9, 9, 9), ("plain",), (), experience=experience, mark=mark
    )


def see(roster, party, stored):
    newcomers = roster.recognise(party, stored)
    for member, one in zip(roster.in_party() + roster.in_storage(), party + stored, strict=True):
        member.species, member.experience, member.hp = one.species, one.experience, one.hp
    return newcomers


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_everyone_is_followed_through_swaps_storage_growth_and_evolution(seed, marked):
    luck, roster, creatures, party, stored = random.Random(seed), Roster(), [], [], []
    for turn in range(60):
        change = luck.choice(["catch", "swap", "store", "fetch", "grow", "evolve"]) if party else "catch"
        if change == "catch":
            (party if len(party) < 6 else stored).append(len(creatures))
            creatures.append(creature(luck.choice("AB"), luck.randrange(1, 10**6), marked * (turn + 1)))
        elif change == "swap":
            luck.shuffle(party)
        elif change == "store" and len(party) > 1:
            stored.append(party.pop(luck.randrange(len(party))))
        elif change == "fetch" and stored and len(party) < 6:
            party.append(stored.pop(luck.randrange(len(stored))))
        elif change in ("grow", "evolve"):
            for number in luck.sample(party, min(2, len(party)) if change == "grow" else 1):
                one = creatures[number]
                grown = one.experience + luck.randrange(1, 10**5)
                creatures[number] = replace(
                    one, experience=grown, species=one.species + "+" * (change == "evolve")
                )
        newcomers = see(roster, [creatures[n] for n in party], [creatures[n] for n in stored])
        assert (roster.party, roster.stored, len(newcomers)) == (party, stored, change == "catch")


def test_one_that_was_out_of_sight_is_known_again():
    roster, first, second = Roster(), creature("A", 100), creature("B", 50)
    see(roster, [first], [second])
    assert len(see(roster, [first], [])) + len(see(roster, [first, creature("B", 70)], [])) == 1
    assert (see(roster, [first, second], []), roster.party) == ([], [0, 1])


def test_of_two_twins_the_living_one_is_taken_to_be_in_the_party():
    roster, twin = Roster(), creature("A", 100)
    see(roster, [creature("B", 5)], [twin, twin])
    roster.in_storage()[0].dead = True
    see(roster, [creature("B", 5), twin], [twin])
    assert [member.dead for member in roster.in_party() + roster.in_storage()] == [False, False, True]
