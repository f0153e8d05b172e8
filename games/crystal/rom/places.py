"""Ids for the cartridge's numbered maps and sprites, which it does not name itself."""

from typing import TypeAlias

from ...pokemon.maps import title_of

MapNumber: TypeAlias = tuple[int, int]  # its group, and its place in that

# By group, in the order of their numbers. A dash is a map that the story does not need.
_GROUPS = {
    1: """olivine-center olivine-gym olivine-house-1 - olivine-house-2 olivine-anglers-house olivine-cafe
        olivine-mart route-38-gate moomoo-barn moomoo-farm route-38 route-39 olivine-city""",
    2: "mahogany-house mahogany-gym mahogany-center route-42-gate route-42 route-44 mahogany-town",
    3: """sprout-tower-1f sprout-tower-2f sprout-tower-3f tin-tower-1f - - - - - - - - burned-tower-1f
        burned-tower-b1f national-park national-park-contest radio-tower-1f radio-tower-2f radio-tower-3f
        radio-tower-4f radio-tower-5f ruins-of-alph ruins-chamber-1 ruins-chamber-2 ruins-chamber-3
        ruins-chamber-4 ruins-hall ruins-lab - - - - - - - - union-cave-1f union-cave-b1f union-cave-b2f
        slowpoke-well-b1f slowpoke-well-b2f lighthouse-1f lighthouse-2f lighthouse-3f lighthouse-4f
        lighthouse-5f lighthouse-6f souvenir-shop hideout-b1f hideout-b2f hideout-b3f ilex-forest
        goldenrod-tunnel switch-room goldenrod-store-b1f warehouse mt-mortar-front mt-mortar-back
        mt-mortar-2f mt-mortar-b1f ice-path-1f ice-path-b1f ice-path-b2f-west ice-path-b2f-east ice-path-b3f
        whirl-islands-1 whirl-islands-2 whirl-islands-3 whirl-islands-passage whirl-islands-4
        whirl-islands-b1f whirl-islands-b2f whirl-islands-depths - - - - dark-cave-south dark-cave-north
        dragons-den-1f dragons-den-b1f dragon-shrine tohjo-falls - - - - - - - victory-road""",
    4: """tin-tower-gate sages-room ecruteak-center ecruteak-house-1 dance-theater ecruteak-mart ecruteak-gym
        ecruteak-house-2 ecruteak-city""",
    5: """blackthorn-gym-1f blackthorn-gym-2f blackthorn-house-1 blackthorn-house-2 blackthorn-mart
        blackthorn-center blackthorn-house-3 route-45 route-46 blackthorn-city""",
    8: "azalea-center charcoal-kiln azalea-mart kurts-house azalea-gym route-33 azalea-town",
    9: "lake-house-1 lake-house-2 route-43-gate route-43-tollhouse route-43 lake-of-rage",
    10: """route-32 route-35 route-36 route-37 violet-city violet-mart violet-gym violet-school violet-house-1
        violet-center violet-house-2 route-32-gate route-32-center route-35-gate park-south-gate
        route-36-gate park-east-gate""",
    11: """route-34 goldenrod-city goldenrod-gym bike-shop goldenrod-house-1 bills-home goldenrod-station
        flower-shop goldenrod-house-2 goldenrod-house-3 goldenrod-store-1f goldenrod-store-2f
        goldenrod-store-3f goldenrod-store-4f goldenrod-store-5f goldenrod-store-6f goldenrod-store-lift
        goldenrod-store-roof game-corner goldenrod-center - ilex-south-gate ilex-north-gate day-care""",
    16: "indigo-plateau indigo-center wills-room kogas-room brunos-room karens-room lances-room hall-of-fame",
    22: """route-40 route-41 cianwood-city cianwood-house-1 cianwood-gym cianwood-center cianwood-pharmacy
        photo-studio cianwood-house-2 cianwood-house-3""",
    23: "- - - - - - - - - - - - victory-road-gate",
    24: """route-26 route-27 route-29 new-bark-town elms-lab home-1f home-2f new-bark-house elms-house
        route-26-rest-house route-26-house route-27-house route-46-gate""",
    26: """route-30 route-31 cherrygrove-city cherrygrove-mart cherrygrove-center cherrygrove-house-1
        cherrygrove-house-2 cherrygrove-house-3 route-30-house mr-pokemons-house route-31-gate""",
}
AREA_IDS: dict[MapNumber, str] = {
    (group, place): area
    for group, areas in _GROUPS.items()
    for place, area in enumerate(areas.split(), 1)
    if area != "-"
}
MAP_NUMBERS = {area: number for number, area in AREA_IDS.items()}
# The game offers no flight between these and Johto, once the plateau has been seen.
KANTO = ("route-26", "route-27", "indigo-plateau")
LINK_ROOMS = {(20, place) for place in range(2, 7)}
LEAGUE = ("wills-room", "kogas-room", "brunos-room", "karens-room", "lances-room", "hall-of-fame")

# What a player would call each on sight, by its number from 1.
_PEOPLE = """
boy boy boy rival oak man man bill elder woman kurt mom man woman woman elm will falkner whitney bugsy morty
chuck jasmine pryce clair man karen bruno woman lance man woman koga woman man woman boy twin youngster girl
woman woman man man man woman old-man old-woman swimmer swimmer creature creature rocket rocket nurse
receptionist clerk fisher fisher scientist dancer sage man gentleman strongman receptionist officer man
creature captain creature guide sailor man pharmacist creature creature bird creature doll console creature
creature ball book paper console receptionist rock boulder console console fruit-tree trophy trophy girl
girl kurt beast beast beast youngster
"""
_SPRITES = dict(enumerate(_PEOPLE.split(), 1)) | {0xF0: "console", 0xF4: "odd-tree"}
_SPRITES |= dict.fromkeys(range(0xF1, 0xF4), "doll") | dict.fromkeys((0xF5, 0xF6), "stranger")

_POSSESSIVES = {
    "kurts",
    "bills",
    "elms",
    "wills",
    "kogas",
    "brunos",
    "karens",
    "lances",
    "dragons",
    "anglers",
}
_SPELLINGS = {"of": "of", "mt": "Mt.", "mr": "Mr.", "pokemons": "Pokémon's"}


def sprite_label(number: int) -> str:
    return _SPRITES.get(number, "creature")


def area_name(area: str) -> str:
    return title_of(area, _POSSESSIVES, _SPELLINGS)
