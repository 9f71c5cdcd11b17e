import pytest
from hypothesis import given
from hypothesis import strategies as st

from twovox.gui.state.viewport import NARROWEST, Viewport
from twovox.gui.widgets.units import clock

times = st.floats(-200, 200)
moves = st.one_of(
    st.tuples(st.just("pan"), times),
    st.tuples(st.just("zoom"), st.floats(0.001, 1000)),
    st.tuples(st.just("reveal"), times),
    st.tuples(st.sampled_from(["show", "select"]), times, times),
)


@given(st.floats(0.02, 100), st.lists(moves, max_size=12))
def test_no_move_leaves_the_recording(length, moves):
    view = Viewport()
    view.reset(length)
    for name, *arguments in moves:
        getattr(view, name)(*arguments)
        assert view.visible[0] >= 0 and view.visible[1] <= length + 1e-9
        assert view.width >= NARROWEST - 1e-9
        assert view.selection is None or 0 <= view.selection[0] < view.selection[1] <= length


def test_zooming_keeps_the_pointed_instant_in_its_place():
    view = Viewport()
    view.reset(20)
    view.zoom(4, about=5)
    assert view.visible == pytest.approx((3.75, 8.75))


@pytest.mark.parametrize(
    ("seconds", "decimals", "text"),
    [(2.314, 2, "2.31 s"), (59.999, 2, "1:00.00"), (62.5, 1, "1:02.5"), (3605, 0, "1:00:05")],
)
def test_clock(seconds, decimals, text):
    assert clock(seconds, decimals) == text
