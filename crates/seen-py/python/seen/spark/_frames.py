"""What the jobs need of DataFrames beyond their own methods."""

from pyspark.sql import Column, DataFrame
from pyspark.sql.types import BinaryType, DataType, IntegralType, StringType


def pinned(frame: DataFrame) -> DataFrame:
    """Runs a frame's shuffles, and returns a frame that reads their files each time that it is used.

    A plan that is used twice is otherwise run twice, and grows with every round. Unlike a local
    checkpoint, this keeps the lineage from which Spark rebuilds what a lost executor had.
    """
    session = frame.sparkSession
    return DataFrame(session._jsparkSession.createDataFrame(frame._jdf.rdd(), frame._jdf.schema()), session)


def partition_count(frame: DataFrame) -> int:
    return int(frame._jdf.rdd().getNumPartitions())


def check_is_classic(frame: DataFrame) -> None:
    if not isinstance(frame, DataFrame):
        raise TypeError(f"the frame must be a Spark DataFrame, not {type(frame).__name__}")
    if type(frame).__module__.startswith("pyspark.sql.connect"):
        raise TypeError("seen.spark needs a classic Spark session, not Spark Connect")


def type_of(frame: DataFrame, column: Column) -> DataType:
    return frame.select(column).schema[0].dataType


def as_keys(frame: DataFrame, name: str) -> Column:
    """Returns a column of integers as longs, and one of strings or bytes as bytes."""
    data_type = type_of(frame, frame[name])
    if not isinstance(data_type, IntegralType | StringType | BinaryType):
        raise TypeError(f"the column {name!r} must hold integers, strings or bytes, not {data_type.simpleString()}")
    return frame[name].cast("long" if isinstance(data_type, IntegralType) else "binary")
