"""Times the Python package beside its rivals, and prints rows of [case, ours, rival, theirs, goal] as JSON.

usage: python_package.py filters KEYS | texts RECORDS
"""

import gc
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import numpy
import pyarrow
import rbloom
from packages import lines, rensa

import seen

Row = tuple[str, float, str, float, float | None]
RATE = 0.01


def best(prepare: Callable[[], Callable[[], object]]) -> float:
    """The least seconds of at least three rounds. What a round returns is freed within it."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.02:
        work = prepare()
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def add_each(known: Any, keys: Sequence[object]) -> None:
    for key in keys:
        known.add(key)


def ask_each(known: Any, keys: Sequence[object]) -> list[bool]:
    return [key in known for key in keys]


def update(known: Any, keys: Any) -> None:
    known.update(keys)


def filter_rows(name: str, present: pyarrow.Array, absent: pyarrow.Array, is_reused: bool) -> Iterator[Row]:
    """A str keeps Python's own hash, so rbloom is quicker on keys that are reused than on new ones.

    It always gets a list, and the time to make one of an array is not counted.
    """
    lists = {id(array): array.to_pylist() for array in (present, absent)}

    def nanoseconds(kind: Any, work: Any, array: pyarrow.Array, as_list: bool) -> float:
        def prepare() -> Callable[[], object]:
            known = kind(len(array), RATE)
            if work not in (add_each, update):
                known.update(lists[id(present)])
            keys = array if not as_list else lists[id(array)] if is_reused else array.to_pylist()
            return partial(work, known, keys)

        return best(prepare) * 1e9 / len(array)

    def row(case: str, ours: Any, theirs: Any, array: pyarrow.Array, goal: float, as_list: bool = True) -> Row:
        times = nanoseconds(seen.BloomFilter, ours, array, as_list), nanoseconds(rbloom.Bloom, theirs, array, True)
        return f"{name}: {case}", times[0], "rbloom", times[1], goal

    yield row("`add`", add_each, add_each, present, 1)
    yield row("`in`, present", ask_each, ask_each, present, 1)
    yield row("`in`, absent", ask_each, ask_each, absent, 1)
    for form, goal in [("a list", 3), ("Arrow", 8)]:
        yield row(f"`update`, {form}", update, update, present, goal, form == "a list")
        yield row(f"`contains_many`, {form}", seen.BloomFilter.contains_many, ask_each, absent, goal, form == "a list")


def filters(count: str) -> Iterator[Row]:
    integers = [pyarrow.array(half) for half in numpy.random.default_rng(1).integers(2**63, size=(2, int(count)))]
    urls = [pyarrow.array(f"https://www.example.com/pages/{n:x}" for n in half.to_pylist()) for half in integers]
    yield from filter_rows("integers", integers[0], integers[1], is_reused=True)
    yield from filter_rows("URLs", urls[0], urls[1], is_reused=False)
    yield from filter_rows("reused URLs", urls[0], urls[1], is_reused=True)


def texts(path: str) -> Iterator[Row]:
    records = lines(path)
    ours = best(lambda: partial(seen.deduplicate, records))
    for bands in ["6", "8"]:
        theirs = min(sum(rensa(path, bands, "4")[:2]) for _ in range(3))
        yield "`deduplicate`, a list", ours, f"rensa, {bands} × 4", theirs, 2


if __name__ == "__main__":
    gc.disable()
    sections: dict[str, Callable[[str], Iterator[Row]]] = {"filters": filters, "texts": texts}
    print(json.dumps(list(sections[sys.argv[1]](sys.argv[2]))))
