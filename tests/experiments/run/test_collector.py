"""A run leaves Python's garbage collector as it found it."""

import gc

import pytest
from tallgrass.experiments.run.collector import lighter_collection


def test_the_collector_is_restored_by_the_outer_block_even_after_an_error():
    before = gc.get_threshold()
    with pytest.raises(KeyError), lighter_collection():
        with lighter_collection():
            pass
        assert gc.get_freeze_count() and gc.get_threshold() > before
        raise KeyError
    assert (gc.get_freeze_count(), gc.get_threshold()) == (0, before)
