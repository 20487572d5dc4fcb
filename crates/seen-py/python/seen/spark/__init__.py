"""Deduplication and Bloom filters on Spark. Every executor needs this package and pyarrow."""

from seen.spark._deduplicate import deduplicate
from seen.spark._filters import bloom_filter, where_in, where_not_in

__all__ = ["bloom_filter", "deduplicate", "where_in", "where_not_in"]
