import threading
from itertools import count, islice

import pytest

from twovox.dsp.streaming.ahead import side_by_side


def test_results_keep_their_order_when_later_work_ends_first(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    second_done = threading.Event()

    def work(number):
        assert number != 0 or second_done.wait(10)
        second_done.set()
        return 10 * number

    assert list(side_by_side(work, range(7))) == list(range(0, 70, 10))


def test_a_lone_item_starts_no_thread():
    (thread,) = side_by_side(lambda _: threading.current_thread(), [0])
    assert thread is threading.current_thread()


def test_only_a_few_items_are_taken_ahead():
    items = count()
    assert list(islice(side_by_side(str, items), 3)) == ["0", "1", "2"]
    assert next(items) < 10


def test_an_error_in_the_work_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(side_by_side(lambda number: 1 / number, [2, 1, 0, 3]))
