import pytest
from tallgrass.games.pokemon.pc.boxes import EGG, Boxes, BoxState, Location, locations

OPEN, CLOSED = Location(None, 0), locations(0, 100, per_bank=2)


class Shelf:
    """Memory with four boxes, whose records are one byte."""

    def __init__(self, state):
        self.banks, self.state = {bank: bytearray(200) for bank in (None, 2, 3)}, state
        self.boxes = Boxes(self, OPEN, CLOSED, lambda: self.state, 1, lambda record: record[0])

    def __getitem__(self, index):
        bank, place = index if isinstance(index, tuple) else (None, index)
        return self.banks[bank][place]

    def fill(self, box, *records):
        data = bytes([len(records), *records]).ljust(22, b"\xff") + bytes(records)
        self.banks[box.bank][box.address : box.address + len(data)] = data


@pytest.fixture
def shelf():
    made = Shelf(BoxState(open=1, kept=True, checksum=0))
    for box, records in ((CLOSED[0], [1] * 20), (CLOSED[1], [9]), (OPEN, [2, EGG, 3]), (CLOSED[3], [4])):
        made.fill(box, *records)
    return made


def test_boxes_are_listed_in_order_without_eggs_or_the_open_one_s_stale_copy(shelf):
    assert shelf.boxes.creatures() == (*[1] * 20, 2, 3, 4)
    assert [shelf.boxes.find(index) for index in (19, 21, 22)] == [(0, 19), (1, 2), (3, 0)]


def test_boxes_that_the_game_has_not_set_up_are_empty(shelf):
    shelf.state = shelf.state._replace(kept=False)
    shelf.fill(OPEN, *[2] * 20)
    assert (shelf.boxes.creatures(), shelf.boxes.with_room()) == ((2,) * 20, 0)


def test_a_save_shows_what_it_changed_in_closed_boxes(shelf):
    shelf.boxes.creatures()
    shelf.fill(CLOSED[3], 5)
    shelf.state = shelf.state._replace(checksum=1)
    assert shelf.boxes.creatures()[-1] == 5


def test_room_is_sought_in_the_open_box_first(shelf):
    rooms = []
    for box in (OPEN, CLOSED[2], CLOSED[3]):
        rooms.append(shelf.boxes.with_room())
        shelf.fill(box, *[EGG] * 20)
    assert [*rooms, shelf.boxes.with_room()] == [1, 2, 3, None]
