"""The program `seen-spark.py`, which removes the near-duplicates from a folder of Parquet."""

import argparse
import sys

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from seen.spark._deduplicate import deduplicate

# The program's own columns, which must not clash with the user's.
ID, FILE, FILE_NUMBER, ROW = (f"_seen_{name}" for name in ("id", "file", "file_number", "row"))
ROW_BITS = 36


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="spark-submit seen-spark.py",
        description="Copies a folder of Parquet without its near-duplicates, as `seen dedup` would judge them.",
    )
    parser.add_argument("input", help="a folder of Parquet, on any file system that Spark reads")
    parser.add_argument("output", help="a new folder for the records that stay")
    parser.add_argument("--field", action="append", help="the column of the text; if repeated, each must match [text]")
    parser.add_argument("--id", help="a column of distinct ids, by which ties are broken [the order of the files]")
    parser.add_argument("--removed", metavar="FOLDER", help="a new folder for id, kept_id and score; needs --id")
    parser.add_argument("--keep", choices=["fullest", "first", "last"], default="fullest")
    matching = parser.add_mutually_exclusive_group()
    matching.add_argument("--preset", choices=["exact", "strict", "default", "loose"], default="default")
    matching.add_argument("--threshold", type=float, help="the least score for a match [0.6]")
    options = parser.parse_args(arguments)
    if options.removed and not options.id:
        parser.error("--removed needs --id")
    return options


def check_is_new(session: SparkSession, folder: str) -> None:
    """Spark would refuse the folder too, but only after all the work."""
    assert session._jvm is not None
    path = session._jvm.org.apache.hadoop.fs.Path(folder)
    if path.getFileSystem(session._jsparkSession.sessionState().newHadoopConf()).exists(path):
        raise ValueError(f"{folder} exists, so nothing was written")


def numbered(records: DataFrame) -> DataFrame:
    """Numbers the records by their file and their row, which every reading gives alike."""
    records = records.withColumns({FILE: F.col("_metadata.file_path"), ROW: F.col("_metadata.row_index")})
    paths = sorted((row[0] for row in records.select(FILE).distinct().collect()), key=lambda path: path.split("/"))
    files = records.sparkSession.createDataFrame(enumerate(paths), f"{FILE_NUMBER} long, {FILE} string")
    records = records.join(F.broadcast(files), FILE)
    return records.withColumn(ID, F.shiftleft(FILE_NUMBER, ROW_BITS) + F.col(ROW)).drop(FILE, FILE_NUMBER, ROW)


def clean(session: SparkSession, options: argparse.Namespace) -> str:
    for folder in filter(None, [options.output, options.removed]):
        check_is_new(session, folder)
    # Otherwise the columns that the first file lacks would be lost.
    records = session.read.option("mergeSchema", True).parquet(options.input)
    records = records.withColumn(ID, records[options.id]) if options.id else numbered(records)
    settings = {"preset": options.preset, "threshold": options.threshold, "keep": options.keep}
    verdicts = deduplicate(records, options.field or "text", ID, **settings)
    removed = verdicts.where(F.col("id") != F.col("kept_id"))
    # Without the hint, Spark might gather the ids on the driver.
    kept = records.join(removed.select(F.col("id").alias(ID)).hint("merge"), ID, "left_anti")
    kept.drop(ID).write.parquet(options.output)
    if options.removed:
        removed.write.parquet(options.removed)
    total, duplicates = verdicts.count(), removed.count()
    return f"{total} records: {total - duplicates} kept, {duplicates} near-duplicates"


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    try:
        print(clean(SparkSession.builder.appName("seen").getOrCreate(), options))
    except AnalysisException as error:
        sys.exit(f"seen: {error.getMessage()}")
    except (TypeError, ValueError) as error:
        sys.exit(f"seen: {error}")
