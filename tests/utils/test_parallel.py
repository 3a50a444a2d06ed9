"""The ordered parallel map."""

import pytest

from featc.utils.parallel import map_parallel


def test_small_item_stops_read_ahead():
    items = iter([9, 8, 1, 7, 6])
    results = map_parallel(str, items, lambda number: number > 1)
    assert [next(results) for _ in range(3)] == ["9", "8", "1"]
    assert next(items) == 7
    assert list(results) == ["6"]


def test_read_ahead_is_bounded():
    items = iter(range(100))
    assert next(map_parallel(str, items, max_workers=1)) == "0"
    assert next(items) == 2


def test_results_precede_input_error():
    results = map_parallel(str, (6 // number for number in [1, 2, 3, 0]))
    assert [next(results) for _ in range(3)] == ["6", "3", "2"]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_stop_after_failed_batch():
    results = []
    with pytest.raises(ZeroDivisionError):
        for result in map_parallel(lambda number: 6 // number, [1, 0, 2, 3, 6, 6], lambda _: True):
            results.append(result)
    assert results == [6]
