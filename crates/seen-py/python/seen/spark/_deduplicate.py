"""Spark as the engine of `neardup::distributed`. It shuffles and sorts, and Rust does the rest."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Literal

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import IntegralType, StringType

from seen import _seen
from seen.spark._frames import as_keys, check_is_classic, pinned, type_of

ROWS = "step byte, group long, key binary, value binary"


@dataclass(frozen=True)
class Job:
    """All that a worker knows of the corpus."""

    preset: str
    threshold: float | None
    keep: str
    has_integer_ids: bool
    partitions: int | None
    version: str
    distinct: int = 0

    def worker(self, step: str) -> _seen.Worker:
        if self.version != _seen.VERSION:
            raise RuntimeError(f"the driver has seen {self.version}, and an executor has {_seen.VERSION}")
        return _seen.Worker(step, self.preset, self.threshold, self.keep, self.distinct, self.has_integer_ids)

    def work(self, step: str, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        worker = self.worker(step)
        for batch in batches:
            while batch.num_rows:
                taken, rows = worker.feed(batch)
                batch = batch.slice(taken)
                yield rows
        yield worker.finish()

    def run_in_place(self, step: str, rows: DataFrame) -> DataFrame:
        id_type = "long" if self.has_integer_ids else "binary"
        schema = f"id {id_type}, kept_id {id_type}, score float" if step == "Report" else ROWS
        return rows.select("key", "value").mapInArrow(partial(self.work, step), schema)

    def run(self, step: str, *sources: DataFrame) -> DataFrame:
        """Shuffles the rows that the sources have for a step, and runs it on them."""
        rows = rows_for(step, reduce(DataFrame.union, sources))
        rows = rows.repartition(self.partitions, "group") if self.partitions else rows.repartition("group")
        return self.run_in_place(step, rows.sortWithinPartitions("key"))


def rows_for(step: str, rows: DataFrame) -> DataFrame:
    return rows.where(F.col("step") == _seen.step_code(step))


def deduplicate(
    frame: DataFrame,
    text: str | Sequence[str] = "text",
    id: str = "id",
    *,
    preset: Literal["exact", "strict", "default", "loose"] = "default",
    threshold: float | None = None,
    keep: Literal["fullest", "first", "last"] = "fullest",
    partitions: int | None = None,
) -> DataFrame:
    """Returns the columns `id`, `kept_id` and `score`, with a row for each record. A kept one has its own id.

    The verdicts are those of `seen dedup` on the records in the order of their ids, so ties go to the
    lower id. Ids are integers, strings or bytes, and must be distinct and not null. A null text stays.
    If `text` names several columns, each must match.

    The work is done before this returns. It reads the frame twice, and fails if that gives other rows.
    Each shuffle has this many `partitions`, or else as many as Spark's settings say. The other arguments
    are those of `seen.deduplicate`.
    """
    check_is_classic(frame)
    if partitions is not None and partitions < 1:
        raise ValueError(f"there must be at least one partition, not {partitions}")
    ids = F.coalesce(as_keys(frame, id), F.raise_error(f"the column {id!r} has a null, and each record needs an id"))
    records = frame.select(ids.alias("key"), joined_text(frame, text).alias("value"))
    id_type = type_of(frame, frame[id])
    job = Job(preset, threshold, keep, isinstance(id_type, IntegralType), partitions, _seen.VERSION)
    # Bad settings are refused here, before any work.
    job.worker("Sketch")
    with ExitStack() as cleanup:
        verdicts = run_steps(job, records, cleanup)
    return verdicts.withColumns({name: verdicts[name].cast(id_type) for name in ("id", "kept_id")})


def joined_text(frame: DataFrame, names: str | Sequence[str]) -> Column:
    names = [names] if isinstance(names, str) else names
    if not names:
        raise ValueError("`text` must name a column")
    for name in names:
        if not isinstance(data_type := type_of(frame, frame[name]), StringType):
            raise TypeError(f"the column {name!r} must hold strings, not {data_type.simpleString()}")
    parts = (F.coalesce(frame[name], F.lit("")) for name in names)
    return F.concat_ws(_seen.PART_SEPARATOR, *parts).cast("binary")


def run_steps(job: Job, records: DataFrame, cleanup: ExitStack) -> DataFrame:
    def saved(rows: DataFrame) -> DataFrame:
        """Keeps rows that several steps read on the executors' disks."""
        rows = pinned(rows).persist(StorageLevel.DISK_ONLY)
        cleanup.callback(rows.unpersist)
        return rows

    sketches = saved(job.run_in_place("Sketch", records))
    copies = saved(job.run("Copies", sketches))
    distinct = rows_for("Tables", copies)
    job = replace(job, distinct=distinct.count())

    requests = job.run("Shortlist", job.run("Pair", job.run_in_place("Tables", distinct)))
    texts = job.run("Fetch", sketches, job.run_in_place("Reread", records), requests)
    links = saved(job.run("Confirm", texts))

    stars = saved(job.run("LargeStar", links))
    while rows_for("Repeat", stars).count():
        earlier, stars = stars, saved(job.run("LargeStar", job.run("SmallStar", stars)))
        earlier.unpersist()

    removals = job.run("Resolve", job.run("Label", links, stars))
    return pinned(job.run("Report", sketches, copies, removals))
