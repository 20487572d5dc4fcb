"""Building a Bloom filter in the executors, and filtering a DataFrame by one."""

import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import cast

import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from seen import BloomFilter, ExpiringBloomFilter, RemovableFilter, ScalableBloomFilter
from seen.spark._frames import as_keys, check_is_classic, partition_count, pinned

AnyFilter = BloomFilter | ScalableBloomFilter | RemovableFilter | ExpiringBloomFilter

# A filter travels in slices, since it may be larger than a row can be.
SLICES = "builder int, start long, bytes binary"
SLICE_BYTES = 4 << 20
# Each task of the tree merges this many filters, one after another.
FAN_IN = 8


def bloom_filter(frame: DataFrame, column: str, capacity: int, rate: float, *, seed: int = 0) -> BloomFilter:
    """Returns a filter of a column's integers, strings or bytes, with the bytes of one built in one place.

    Nulls are left out. Each partition builds a whole filter, so for a large one `coalesce` the frame first.
    """
    check_is_classic(frame)
    merged = BloomFilter(capacity, rate, seed=seed)
    keys = pinned(frame.select(as_keys(frame, column).alias("key")).dropna())
    slices, count = keys.mapInArrow(partial(build, capacity, rate, seed), SLICES), partition_count(keys)
    while count > 1:
        count = -(-count // FAN_IN)
        slices = slices.repartitionById(count, F.col("builder") % count).sortWithinPartitions("builder", "start")
        slices = slices.mapInArrow(merge, SLICES)
    for whole in assemble([slices.toArrow()]):
        merged |= whole
    if merged.is_overfull():
        message = (
            f"the column has about {merged.estimated_count()} keys or more, so a filter for {capacity} is overfull"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return merged


def build(capacity: int, rate: float, seed: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    built = BloomFilter(capacity, rate, seed=seed)
    for batch in batches:
        built.update(batch.column(0))
    return sliced(built)


def merge(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    filters = assemble(batches)
    merged = next(filters, None)
    if merged is not None:
        for other in filters:
            merged |= other
        yield from sliced(merged)


def sliced(whole: BloomFilter) -> Iterator[pa.RecordBatch]:
    task, data = TaskContext.get(), whole.to_bytes() if whole else b""
    assert task is not None
    builder = pa.array([task.partitionId()], pa.int32())
    for start in range(0, len(data), SLICE_BYTES):
        yield pa.record_batch({"builder": builder, "start": [start], "bytes": [data[start : start + SLICE_BYTES]]})


def assemble(batches: Iterable[pa.RecordBatch | pa.Table]) -> Iterator[BloomFilter]:
    rows = (row for batch in batches for row in batch.to_pylist())
    for _, slices in groupby(rows, itemgetter("builder")):
        yield BloomFilter.from_bytes(b"".join(map(itemgetter("bytes"), slices)))


def where_in(frame: DataFrame, column: str, known: AnyFilter) -> DataFrame:
    """Returns the rows whose key the filter has, and others at its false-positive rate. A null is in no filter."""
    return frame.where(is_in(frame, column, known))


def where_not_in(frame: DataFrame, column: str, known: AnyFilter) -> DataFrame:
    """Returns the rows that `where_in` does not. Their keys are surely not in the filter."""
    return frame.where(~is_in(frame, column, known))


def is_in(frame: DataFrame, column: str, known: AnyFilter) -> Column:
    check_is_classic(frame)
    if not isinstance(known, AnyFilter):
        raise TypeError(f"the filter must be one of seen's, not {type(known).__name__}")
    shared = frame.sparkSession.sparkContext.broadcast(known)

    def look_up(keys: pa.Array) -> pa.Array:
        found = pa.array(shared.value.contains_many(keys.drop_null()), pa.bool_())
        return pc.replace_with_mask(keys.is_valid(), keys.is_valid(), found)

    # The stubs of PySpark lack this function.
    return cast(Column, F.arrow_udf(look_up, "boolean")(as_keys(frame, column)))  # type: ignore[attr-defined]
