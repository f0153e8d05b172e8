import pytest
from tallgrass.envs.battle.forecast import Trade, forecast

STRONG, WEAK = Trade(turns=2, harm=0.1, faster=True), Trade(turns=10, harm=0.4, faster=True)


def test_a_win_leaves_the_partys_hp():
    assert forecast([1, 0.5], [1], [[STRONG, WEAK]], 0) == pytest.approx(1.4)
    assert forecast([1, 0.5], [1], [[STRONG._replace(faster=False), WEAK]], 0) == pytest.approx(1.3)


def test_a_loss_leaves_the_foes_hp():
    """It gets three of the ten turns that it needs."""
    assert forecast([1], [0.5, 1], [[WEAK], [STRONG]], 0) == pytest.approx(-0.7 * 0.5 - 1)
    assert forecast([0, -0.2], [1], [[STRONG, STRONG]], 1) == -1


def test_the_best_of_the_rest_follows_one_that_falls():
    assert forecast([1, 1, 1], [1], [[WEAK, WEAK, STRONG]], 0) == pytest.approx(2 - 0.4 * 0.1)
