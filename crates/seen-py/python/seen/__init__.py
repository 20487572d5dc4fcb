"""Have I seen this before? Bloom filters for keys, and fingerprints and deduplication for texts.

A batch is a list, a NumPy array, any other iterable, or one column with Arrow's C interface, such as
those of pyarrow, Polars and pandas. `seen.spark` works on clusters.
"""

from seen._seen import (
    PART_SEPARATOR,
    BloomFilter,
    ExpiringBloomFilter,
    Explanation,
    FormatError,
    Found,
    FullError,
    IdfModel,
    Index,
    Items,
    Leak,
    RemovableFilter,
    ScalableBloomFilter,
    Scheme,
    Store,
    Trimmer,
    cluster,
    deduplicate,
    distance,
    explain,
    fingerprint,
    fingerprint_many,
    fingerprint_tokens,
)
from seen._seen import VERSION as _VERSION

__version__ = _VERSION

__all__ = [
    "PART_SEPARATOR",
    "BloomFilter",
    "ExpiringBloomFilter",
    "Explanation",
    "FormatError",
    "Found",
    "FullError",
    "IdfModel",
    "Index",
    "Items",
    "Leak",
    "RemovableFilter",
    "ScalableBloomFilter",
    "Scheme",
    "Store",
    "Trimmer",
    "cluster",
    "deduplicate",
    "distance",
    "explain",
    "fingerprint",
    "fingerprint_many",
    "fingerprint_tokens",
]
