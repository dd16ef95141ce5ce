import gc

import pytest

from claimcut.garbage_collection import pause_garbage_collection


@pytest.mark.parametrize("was_enabled", [False, True])
def test_collector_state_is_restored_after_an_error(was_enabled):
    (gc.enable if was_enabled else gc.disable)()
    frozen_count = gc.get_freeze_count()
    try:
        with pytest.raises(KeyError), pause_garbage_collection():
            assert not gc.isenabled()
            raise KeyError
        assert (gc.isenabled(), gc.get_freeze_count()) == (was_enabled, frozen_count)
    finally:
        gc.enable()


def test_freeze_exempts_new_objects_from_collection():
    try:
        with pause_garbage_collection(freeze=True):
            created = [[]]
        assert gc.isenabled()
        assert all(tracked is not created for tracked in gc.get_objects())
    finally:
        gc.unfreeze()
