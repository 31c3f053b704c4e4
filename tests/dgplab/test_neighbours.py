import pytest

from dgplab.neighbours import neighbour_errors


def test_a_point_is_not_its_own_neighbour():
    assert neighbour_errors([0, 1, 1.5, 9, 9], ["a", "a", "b", "b", "b"]) == 2


def test_every_point_needs_a_label():
    with pytest.raises(ValueError, match="points has 3, labels has 2"):
        neighbour_errors([0, 1, 2], [0, 1])
