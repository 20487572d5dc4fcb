import array
import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import seen

WORDS = [f"词 {n} of a string that no view holds inline" if n % 2 else str(n) for n in range(3000)]
INTEGERS = list(range(-100, 100))

STRING_BATCHES = {
    "tuple": tuple,
    "generator": iter,
    "numpy": np.array,
    "numpy objects": lambda words: np.array(words, dtype=object),
    "numpy strings": lambda words: np.array(words, dtype=np.dtypes.StringDType()),
    "arrow": pa.array,
    "arrow large": lambda words: pa.array(words, pa.large_string()),
    "arrow views": lambda words: pa.array(words, pa.string_view()),
    "arrow slice": lambda words: pa.array([None, "x", *words, None])[2:-1],
    "arrow chunks": lambda words: pa.chunked_array([words[:7], [], words[7:]]),
    "arrow dictionary": lambda words: pa.array(words).dictionary_encode(),
    "polars": pl.Series,
    "polars categories": lambda words: pl.Series(words, dtype=pl.Categorical),
    "polars objects": lambda words: pl.Series(words, dtype=pl.Object),
    "pandas": pd.Series,
    "pandas objects": lambda words: pd.Series(words, dtype=object),
    "pandas categories": lambda words: pd.Series(words, dtype="category"),
    "pandas index": pd.Index,
    "datasets": lambda words: datasets.Dataset.from_dict({"text": words})["text"],
    "datasets arrow": lambda words: datasets.Dataset.from_dict({"text": words}).with_format("arrow")["text"],
}
INTEGER_BATCHES = {
    **{dtype: lambda keys, dtype=dtype: np.array(keys, dtype) for dtype in ["i1", "i2", "i4", "i8", ">i8", ">i2"]},
    "strided": lambda keys: np.repeat(keys, 2)[::2],
    "reversed": lambda keys: np.array(keys)[::-1],
    "unaligned": lambda keys: np.frombuffer(b"\0" + np.array(keys).tobytes(), "i8", offset=1),
    "array": lambda keys: array.array("q", keys),
    "arrow": lambda keys: pa.array(keys, pa.int16()),
    "polars": pl.Series,
    "pandas": pd.Series,
}


def filled(keys):
    known = seen.BloomFilter(5000, 1e-6)
    known.update(keys)
    return known


@pytest.mark.parametrize("form", STRING_BATCHES)
def test_strings_are_the_same_in_any_batch(form):
    batch = STRING_BATCHES[form]
    assert filled(batch(WORDS)) == filled(WORDS)
    assert filled(WORDS[::2]).contains_many(batch(WORDS)) == [True, False] * 1500
    assert seen.fingerprint_many(batch(WORDS)) == list(map(seen.fingerprint, WORDS))


@pytest.mark.parametrize("form", INTEGER_BATCHES)
def test_integers_are_the_same_in_any_batch(form):
    assert filled(INTEGER_BATCHES[form](INTEGERS)) == filled(INTEGERS)


def test_bytes_and_unsigned_integers_are_too():
    assert filled(pa.array([word.encode() for word in WORDS])) == filled(WORDS)
    assert filled(np.array([2**64 - 1, 1], "u8")) == filled([2**64 - 1, True]) != filled([-1, 1])
    assert filled(np.array([255], "u1")) == filled([np.uint8(255)]) == filled([255])
    assert not any(filled(empty) for empty in [[], np.array([]), np.array([], "i8"), pa.array([]), pl.Series([])])


@pytest.mark.parametrize(
    "batch", [list, pa.array, pl.Series, pd.Series, lambda keys: pa.array(keys).dictionary_encode()]
)
def test_a_null_is_no_key_and_a_text_that_stays(batch):
    known = seen.BloomFilter(100, 1e-9)
    with pytest.raises(TypeError, match="at key 2 of the batch"):
        known.update(batch(["a", "b", None, "c"]))
    assert known.contains_many(["a", "b", "c"]) == [True, True, False]
    assert seen.deduplicate(batch(["a", None, None, "a"])) == [0, 1, 2, 0]
    with pytest.raises(TypeError, match="at text 1 of the batch"):
        seen.fingerprint_many(batch(["a", None]))


@pytest.mark.parametrize(
    ("batch", "error", "cause"),
    [
        ("abc", TypeError, "a batch must be a list, an array or another iterable, not str"),
        (b"abc", TypeError, "not bytes"),
        (7, TypeError, "not iterable"),
        ([1.0], TypeError, "a key must be a str, bytes or an int, not float"),
        ([2**128], OverflowError, "128 bits"),
        (["\ud800"], UnicodeEncodeError, "surrogates"),
        (np.zeros(2), TypeError, "not float64"),
        (np.zeros((2, 2), "i8"), TypeError, "not ndarray"),
        (np.ma.array([1, 2], mask=[0, 1]), TypeError, "at key 1"),
        (pd.Series([1, None]), TypeError, "among which is a null"),
        (pd.DataFrame({"mixed": ["a", 1]}), TypeError, "one column, not a table"),
        (pa.array([0.5]), TypeError, "strings, bytes or integers, not Float64"),
        (pd.DataFrame({"a": [1]}), TypeError, "one column, not a table"),
    ],
)
def test_wrong_keys_are_named(batch, error, cause):
    with pytest.raises(error, match=cause):
        filled(batch)


def test_wrong_texts_are_named():
    with pytest.raises(TypeError, match="each text must be a str, not int\nat text 1"):
        seen.deduplicate(["a", 1])
    with pytest.raises(TypeError, match="not an integer"):
        seen.deduplicate(np.arange(3))
    with pytest.raises(UnicodeError, match="not UTF-8\nat text 1"):
        seen.deduplicate(pa.array([b"a", b"\xff"]).view(pa.string()))


def test_no_array_library_is_needed():
    program = """
import array, sys
sys.modules.update(pyarrow=None, polars=None)
import seen
known = seen.BloomFilter(9, 0.01)
assert known.update(array.array("i", [1, 2])) == 2 and "numpy" not in sys.modules
import pandas
assert seen.deduplicate(pandas.Series(["a", "a"])) == [0, 0]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("column", [pd.Series(["a", 1]), pd.Series([2**100, 1]), pl.Series([2**100], dtype=pl.Int128)])
def test_a_column_that_arrow_cannot_hold_is_iterated(column):
    known = seen.BloomFilter(100, 1e-6)
    assert known.update(column) == len(column) and all(key in known for key in column.to_list())


def test_a_bad_id_is_not_blamed_on_a_text(tmp_path):
    with seen.Store(tmp_path / "kept.seen") as store, pytest.raises(TypeError, match="each id must be a str, not int"):
        store.add_many([1], ["a text"])
