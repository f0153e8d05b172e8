"""The manual's examples of the command language, on the real game."""

from support.commander import Commander
from support.red_stage import RedRig
from support.rig import Rig
from tallgrass.envs.emulator.machine import Emulator
from tallgrass.games.red import RedGame


def commanded(image, area, bag=None, **options):
    rig = RedRig(image)
    rig.hero()
    rig.bag(bag or {})
    rig.money(9000)
    rig.warp(area)
    return Commander(rig, knowledge="backbone", **options)


def test_what_shuts_a_way_is_named_only_once_it_has_been_seen(red_image):
    rig = RedRig(red_image, knows_gates=False)
    rig.party(rig.member("LAPRAS", 60))  # without Cut, which opens another way
    rig.warp("mt-moon-1f")
    game = Commander(rig, knowledge="none")
    before = game.lookup("Cerulean Gym")
    assert "you have not visited" in before and "B2F" not in before
    (report,) = game.act("go to Cerulean Gym")
    assert (report.status, rig.now.position.area) == ("refused", "mt-moon-b2f")
    assert "fossil" in report.detail.lower()


def test_a_command_goes_on_after_its_creature_evolves(red_image):
    rig = RedRig(red_image)
    rig.party(rig.member("SQUIRTLE", 15))
    rig.bag({"RARE CANDY": 2})
    (member,) = Commander(rig).succeed("use 2 rare candies on Squirtle").party
    assert (member.species, member.level) == ("WARTORTLE", 17)


def test_an_item_that_is_not_used_up_is_used_once(red_image):
    game = commanded(red_image, "pewter-city", {"ITEMFINDER": 1})
    (report,) = game.act("use Itemfinder")
    assert (report.status, len(report.heard), game.rig.now.bag) == ("done", 1, {"ITEMFINDER": 1})


def test_the_opening(red_image):
    emulator = Emulator(red_image)
    game = Commander(Rig(RedGame(red_image, emulator, 0), emulator))
    assert game.act("go to Route 1")[0].status == "failed"  # Oak stops the player
    assert game.succeed("take Squirtle").party[0].species == "SQUIRTLE"
    assert "ELECTRIC x0, FIGHTING x2, FIRE x0.5" in game.lookup("onix") and "WATER x4" in game.lookup("onix")
    game.act("orders press on", "go to Pallet Town")  # the rival may win his battle
    game.act("go to Viridian Mart")
    now = game.succeed("talk to Oak", "go to Viridian City", "go pokemon center")
    assert ("got-pokedex" in now.facts, now.position.area) == (True, "viridian-center")


def test_training_shopping_and_the_first_gym(red_image):
    game = commanded(red_image, "pewter-city")
    rig = game.rig
    rig.party(rig.member("LAPRAS", 30), rig.member("SQUIRTLE", 13, experience=1600, hp=30))
    rig.write(rig.world.rom.at.wRepelRemainingSteps, [0])
    now = game.succeed("train Squirtle to 14 in Viridian Forest")
    assert (now.party[0].species, now.party[0].level, now.position.area) == (
        "SQUIRTLE",
        14,
        "viridian-forest",
    )
    assert game.succeed("heal at Pewter City").position.area == "pewter-center"
    assert game.succeed("buy 3 potions", "buy 3 potions").bag["POTION"] == 6
    now = game.succeed("lead Lapras", "go to Pewter Gym", "challenge Brock", "heal")
    assert "beaten:pewter-gym/brock" in now.facts


def test_celadon(red_image):
    game = commanded(red_image, "celadon-city", {"POKé FLUTE": 1, "SILPH SCOPE": 1, "TM24": 1})
    rig = game.rig
    rig.party(
        rig.member("MEWTWO", 100, "PSYCHIC"),
        rig.member("PIKACHU", 20, "THUNDERSHOCK", "GROWL", "SWIFT", "AGILITY"),
    )
    moves = [move.name for move in game.succeed("teach TM24 to Pikachu over Growl").party[1].moves]
    assert moves == ["THUNDERSHOCK", "THUNDERBOLT", "SWIFT", "AGILITY"]
    assert game.succeed("store Silph Scope").stored_items["SILPH SCOPE"] == 1
    assert "SILPH SCOPE" in game.succeed("fetch Silph Scope").bag
    assert (
        "found-hideout"
        in game.succeed("challenge rocket in Game Corner", "examine poster in Game Corner").facts
    )
    assert game.succeed("buy fresh water").bag["FRESH WATER"] == 1
    game.succeed("examine vending machine")
    assert "A menu is open: 1. FRESH WATER" in game.toolbox.observation()
    now = game.succeed("choose Lemonade", "examine vending machine", "choose 2")
    assert (now.bag["LEMONADE"], now.bag["SODA POP"]) == (1, 1)
    here = game.succeed("go to Celadon City", "go to 20,23").position
    game.succeed("press up up a")
    assert rig.now.position != here and rig.tree.presses["press"] > 0
    assert "gone:route-16/snorlax" in game.succeed("use Poke Flute on Snorlax").facts


def test_a_scene_is_waited_for_and_items_need_no_target(red_image):
    game = commanded(red_image, "bills-house", {"REPEL": 1})
    now = game.succeed(
        "talk to Bill", "examine computer", "talk to Bill", "use repel", reason="For the ticket."
    )
    assert dict(now.bag) == {"S.S.TICKET": 1}


def test_poison_is_cured_on_the_way_unless_the_orders_keep_the_cure(red_image):
    game = commanded(red_image, "pewter-city", {"ANTIDOTE": 1})
    game.rig.write(game.rig.world.rom.at.wPartyMons + 4, [8])
    assert game.succeed("orders keep antidote", "go to Pewter Mart").party[0].status == "poisoned"
    assert game.succeed("orders clear", "go to Pewter Gym").party[0].status == "none"


def test_a_catch_and_an_answer(red_image):
    game = commanded(red_image, "vermilion-city", {"MASTER BALL": 1})
    game.rig.calm("route-6")
    game.rig.write(game.rig.world.rom.at.wRepelRemainingSteps, [0])
    assert game.succeed("catch Oddish in Route 6").party[-1].species == "ODDISH"
    (report,) = game.act("talk to chairman, answer no")
    assert (report.heard[-1].answer, "BIKE VOUCHER" in game.rig.now.bag) == ("NO", False)
    assert game.act("talk to guard, answer no")[0].status == "done"
