"""Spark with two executors, each a process of its own, on loopback."""

import os
import re
import shlex
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pyspark
import pytest
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

import seen
import seen.spark

MASTER = "local-cluster[2,1,1024]"
SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.shuffle.partitions": "4",
    # Small batches make groups span several.
    "spark.sql.execution.arrow.maxRecordsPerBatch": "300",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(Path(pyspark.__file__).parent))
        patch.setenv("SPARK_SCALA_VERSION", "2.13")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_LOCAL_DIRS", str(tmp_path_factory.mktemp("spark")))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def spark(environment):
    session = SparkSession.builder.master(MASTER).config(map=SETTINGS).getOrCreate()
    yield session
    session.stop()


def executors(spark):
    children = psutil.Process(spark.sparkContext._gateway.proc.pid).children()
    return [child for child in children if "CoarseGrainedExecutorBackend" in " ".join(child.cmdline())]


def records(spark, texts, id_of=lambda position: position, id_type="long"):
    rows = [(id_of(position), text) for position, text in enumerate(texts)]
    return spark.createDataFrame(rows[::-1], f"id {id_type}, text string")


def by_position(verdicts):
    rows = sorted(verdicts.collect())
    positions = {row.id: position for position, row in enumerate(rows)}
    return [(positions[row.kept_id], f"{row.score:.3f}") for row in rows]


@pytest.mark.parametrize("partitions", [1, 7, 64])
def test_verdicts_are_those_of_the_command(spark, near, corpus, partitions):
    frame = records(spark, corpus, lambda position: (position - 500) << 40).repartition(partitions)
    assert by_position(seen.spark.deduplicate(frame, partitions=partitions)) == near(corpus)
    assert len(executors(spark)) == 2


def test_a_killed_executor_changes_no_verdict(spark, near, corpus):
    tracker, done, killed = spark.sparkContext.statusTracker(), threading.Event(), []
    spark.sparkContext.setJobGroup("killed", "")

    def kill_at_work():
        for jobs in [6, 14]:
            while not done.is_set() and not (
                len(tracker.getJobIdsForGroup("killed")) >= jobs and tracker.getActiveStageIds()
            ):
                time.sleep(0.01)
            if not done.is_set():
                killed.append(executors(spark)[0])
                killed[-1].kill()

    killer = threading.Thread(target=kill_at_work)
    killer.start()
    try:
        verdicts = seen.spark.deduplicate(records(spark, corpus), partitions=4)
    finally:
        done.set(), killer.join()
    assert len(killed) == 2 and by_position(verdicts) == near(corpus)


def test_string_ids_several_columns_and_other_settings(spark, near, corpus):
    frame = records(spark, corpus, "页 {:05}".format, "string").withColumn("kind", F.lit("a page"))
    verdicts = seen.spark.deduplicate(frame, ["kind", "text"], preset="strict", keep="last")
    joined = [f"a page{seen.PART_SEPARATOR}{text or ''}" for text in corpus]
    assert verdicts.dtypes == [("id", "string"), ("kept_id", "string"), ("score", "float")]
    assert by_position(verdicts) == near(joined, "--preset=strict", "--keep=last")


def test_an_empty_frame_has_no_verdicts(spark):
    assert seen.spark.deduplicate(records(spark, [])).count() == 0


def test_bad_frames_are_named(spark):
    frame = records(spark, ["a", "b"])
    with pytest.raises(TypeError, match="'id' must hold strings, not bigint"):
        seen.spark.deduplicate(frame, text="id")
    with pytest.raises(ValueError, match="the preset must be"):
        seen.spark.deduplicate(frame, preset="lose")
    for ids, cause in [(F.lit(-7), "two records have the id -7"), (F.nullif("id", F.lit(0)), "has a null")]:
        with pytest.raises(Exception, match=cause):
            seen.spark.deduplicate(frame.withColumn("id", ids))


@pytest.mark.parametrize(("partitions", "capacity"), [(1, 20_000), (20, 3_000_000)])
def test_a_merged_filter_has_the_bytes_of_one_build(spark, partitions, capacity):
    frame = spark.range(20_000, numPartitions=partitions).withColumn("url", F.when(F.col("id") > 0, F.hex("id")))
    one = seen.BloomFilter(capacity, 1e-6, seed=7)
    one.update(f"{n:X}" for n in range(1, 20_000))
    assert seen.spark.bloom_filter(frame, "url", capacity, 1e-6, seed=7).to_bytes() == one.to_bytes()


def test_a_frame_is_filtered(spark):
    frame = spark.range(1000).select(F.nullif("id", F.lit(0)).cast("int").alias("key"))
    known = seen.spark.bloom_filter(frame.where("key < 100"), "key", 100, 1e-9)
    assert {row.key for row in seen.spark.where_in(frame, "key", known).collect()} == set(range(1, 100))
    assert {row.key for row in seen.spark.where_not_in(frame, "key", known).collect()} == {None, *range(100, 1000)}
    with pytest.warns(RuntimeWarning, match="overfull"):
        seen.spark.bloom_filter(frame, "key", 100, 1e-9)


def test_the_documented_line_cleans_a_folder(environment, root, command, corpus, tmp_path):
    (tmp_path / "corpus").mkdir()
    for name, rows in [("a b", range(700)), ("a", range(700, len(corpus)))]:
        table = pa.table({"text": [corpus[row] for row in rows], "row": rows})
        pq.write_table(table, tmp_path / "corpus" / f"{name}.parquet", row_group_size=100)
    command("dedup", tmp_path / "corpus", "--output-dir", tmp_path / "expected")

    [line] = re.findall(r"^spark-submit --master yarn (.*)", (root / "docs/spark.md").read_text(), re.MULTILINE)
    options = ["--master", MASTER, *(f"--conf={name}={value}" for name, value in SETTINGS.items())]
    subprocess.run(f"spark-submit {shlex.join(options)} {line}", shell=True, cwd=tmp_path, check=True)
    cleaned, expected = (pq.read_table(tmp_path / name).sort_by("row").to_pydict() for name in ["clean", "expected"])
    assert cleaned == expected and len(cleaned["row"]) < len(corpus) - 500
