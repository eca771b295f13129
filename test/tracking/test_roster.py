import pytest
from hypothesis import given
from hypothesis import strategies as st

from bmvos_ros.errors import InputError
from bmvos_ros.tracking.roster import Roster


def add(roster, labels):
    objects = roster.propose(labels, None, None)
    roster.enrol(objects)
    return list(objects)


def test_two_valued_masks_take_the_next_id_and_others_keep_theirs():
    roster = Roster()
    assert [add(roster, labels) for labels in ([255], [2, 7], [1], [9])] == [[1], [2, 7], [3], [9]]


def test_the_256th_object_is_refused():
    roster = Roster()
    add(roster, list(range(1, 256)))
    with pytest.raises(InputError, match="all 255 ids"):
        add(roster, [1])


@given(st.randoms())
def test_a_removed_id_returns_only_after_all_others(random):
    roster, handed_out = Roster(), []
    while len(handed_out) < 300:
        handed_out += add(roster, [1])
        if len(roster.names) > random.randint(0, 9):
            roster.release([random.choice(list(roster.names))])
    assert handed_out[:255] == list(range(1, 256))
    assert len(set(handed_out[255:])) == 45
