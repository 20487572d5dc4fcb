"""Deduplicates lines on two Spark executors of one core and 1 GB, on loopback. Prints JSON.

usage: spark.py seen|minhash LINES…

For each file it gives the seconds, the bytes that were shuffled, and the records that were removed.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import pyspark
from pyspark.ml.feature import HashingTF, MinHashLSH, NGram, Tokenizer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

import seen.spark


def start() -> SparkSession:
    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings: dict[str, str | int | float | bool | None] = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()


def by_seen(records: DataFrame) -> int:
    return seen.spark.deduplicate(records).where("id != kept_id").count()


def by_minhash(records: DataFrame) -> int:
    """Word triples and few tables are its quickest, since any one shared min-hash makes a pair a candidate."""
    words = Tokenizer(inputCol="text", outputCol="words").transform(records)
    triples = NGram(n=3, inputCol="words", outputCol="triples").transform(words).where(F.size("triples") > 0)
    sets = HashingTF(inputCol="triples", outputCol="set", numFeatures=1 << 30, binary=True).transform(triples)
    sets = sets.select("id", "set").persist()
    model = MinHashLSH(inputCol="set", outputCol="hashes", numHashTables=3, seed=1).fit(sets)
    pairs = model.approxSimilarityJoin(sets, sets, 0.4).where("datasetA.id < datasetB.id")
    return pairs.select("datasetB.id").distinct().count()


def shuffled(session: SparkSession) -> int:
    context = session._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    executors = context.statusStore().executorList(False)
    return sum(executors.apply(index).totalShuffleWrite() for index in range(executors.size()))


def measure(session: SparkSession, method: str, lines: DataFrame) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        numbered = lines.select(F.monotonically_increasing_id().alias("id"), F.col("value").alias("text"))
        numbered.write.parquet(folder, mode="overwrite")
        before, start = shuffled(session), perf_counter()
        removed = {"seen": by_seen, "minhash": by_minhash}[method](session.read.parquet(folder))
        return [perf_counter() - start, shuffled(session) - before, removed]


if __name__ == "__main__":
    session, (method, *paths) = start(), sys.argv[1:]
    # Starting Python and compiling Java are no part of either method.
    measure(session, method, session.read.text(paths[0]).limit(200))
    print(json.dumps([measure(session, method, session.read.text(path)) for path in paths]))
