"""Ids for the cartridge's numbered maps and sprites, which it does not name itself."""

from ...pokemon.maps import title_of

# In the order of their numbers. A dash is a number that play never reaches.
_MAPS = """
pallet-town viridian-city pewter-city cerulean-city lavender-town vermilion-city celadon-city fuchsia-city
cinnabar-island indigo-plateau saffron-city - route-1 route-2 route-3 route-4 route-5 route-6 route-7
route-8 route-9 route-10 route-11 route-12 route-13 route-14 route-15 route-16 route-17 route-18 route-19
route-20 route-21 route-22 route-23 route-24 route-25 home-1f home-2f rivals-house oaks-lab viridian-center
viridian-mart viridian-school-house viridian-nickname-house viridian-gym digletts-cave-route-2
viridian-forest-north-gate route-2-trade-house route-2-gate viridian-forest-south-gate viridian-forest
museum-1f museum-2f pewter-gym pewter-nidoran-house pewter-mart pewter-speech-house pewter-center mt-moon-1f
mt-moon-b1f mt-moon-b2f cerulean-trashed-house cerulean-trade-house cerulean-center cerulean-gym bike-shop
cerulean-mart mt-moon-center - route-5-gate underground-path-route-5 daycare route-6-gate
underground-path-route-6 - route-7-gate underground-path-route-7 - route-8-gate underground-path-route-8
rock-tunnel-center rock-tunnel-1f power-plant route-11-gate-1f digletts-cave-route-11 route-11-gate-2f
route-12-gate-1f bills-house vermilion-center pokemon-fan-club vermilion-mart vermilion-gym
vermilion-pidgey-house vermilion-dock ss-anne-1f ss-anne-2f ss-anne-3f ss-anne-b1f ss-anne-bow
ss-anne-kitchen ss-anne-captains-room ss-anne-1f-rooms ss-anne-2f-rooms ss-anne-b1f-rooms - - -
victory-road-1f - - - - lances-room - - - - hall-of-fame underground-path-north-south champions-room
underground-path-west-east celadon-mart-1f celadon-mart-2f celadon-mart-3f celadon-mart-4f celadon-mart-roof
celadon-mart-elevator celadon-mansion-1f celadon-mansion-2f celadon-mansion-3f celadon-mansion-roof
celadon-mansion-roof-house celadon-center celadon-gym game-corner celadon-mart-5f game-corner-prize-room
celadon-diner celadon-chief-house celadon-hotel lavender-center pokemon-tower-1f pokemon-tower-2f
pokemon-tower-3f pokemon-tower-4f pokemon-tower-5f pokemon-tower-6f pokemon-tower-7f mr-fujis-house
lavender-mart lavender-cubone-house fuchsia-mart fuchsia-bills-grandpas-house fuchsia-center wardens-house
safari-zone-gate fuchsia-gym fuchsia-meeting-room seafoam-islands-b1f seafoam-islands-b2f
seafoam-islands-b3f seafoam-islands-b4f vermilion-old-rod-house fuchsia-good-rod-house pokemon-mansion-1f
cinnabar-gym cinnabar-lab cinnabar-lab-trade-room cinnabar-lab-metronome-room cinnabar-lab-fossil-room
cinnabar-center cinnabar-mart - indigo-plateau-lobby copycats-house-1f copycats-house-2f fighting-dojo
saffron-gym saffron-pidgey-house saffron-mart silph-co-1f saffron-center mr-psychics-house route-15-gate-1f
route-15-gate-2f route-16-gate-1f route-16-gate-2f route-16-fly-house route-12-super-rod-house
route-18-gate-1f route-18-gate-2f seafoam-islands-1f route-22-gate victory-road-2f route-12-gate-2f
vermilion-trade-house digletts-cave victory-road-3f rocket-hideout-b1f rocket-hideout-b2f rocket-hideout-b3f
rocket-hideout-b4f rocket-hideout-elevator - - - silph-co-2f silph-co-3f silph-co-4f silph-co-5f silph-co-6f
silph-co-7f silph-co-8f pokemon-mansion-2f pokemon-mansion-3f pokemon-mansion-b1f safari-zone-east
safari-zone-north safari-zone-west safari-zone-center safari-zone-center-rest-house safari-zone-secret-house
safari-zone-west-rest-house safari-zone-east-rest-house safari-zone-north-rest-house cerulean-cave-2f
cerulean-cave-b1f cerulean-cave-1f name-raters-house cerulean-badge-house - rock-tunnel-b1f silph-co-9f
silph-co-10f silph-co-11f silph-co-elevator - - - - - - - - loreleis-room brunos-room agathas-room
"""
AREA_IDS = {number: name for number, name in enumerate(_MAPS.split()) if name != "-"}
MAP_NUMBERS = {name: number for number, name in AREA_IDS.items()}
TOWNS = 11  # the first maps, which are the ones to fly to
FIRST_INTERIOR = 37

_SPRITES = """
- boy rival oak youngster creature young-woman young-man little-girl bird man old-gambler student girl hiker
lady gentleman daisy biker sailor cook shopkeeper fuji giovanni rocket medium waiter office-woman woman girl
lance scientist scientist rocker swimmer park-keeper guide old-man clerk angler old-woman nurse receptionist
president office-man warden captain fisher koga guard guard mom bald-man little-boy gamer gamer creature
agatha bruno lorelei creature ball fossil boulder paper book clipboard snorlax amber amber sleeper sleeper
sleeper
"""
SPRITE_LABELS = _SPRITES.split()

_SPELLINGS = {"ss": "S.S.", "mt": "Mt.", "mr": "Mr.", "co": "Co.", "of": "of"}
_POSSESSIVES = ("oaks", "rivals", "bills", "digletts", "captains", "lances", "champions", "fujis", "grandpas")
_POSSESSIVES += ("wardens", "copycats", "psychics", "raters", "loreleis", "brunos", "agathas")


def area_name(area: str) -> str:
    return title_of(area, _POSSESSIVES, _SPELLINGS)
