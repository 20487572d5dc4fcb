"""Times the rivals that are Python packages, and prints the figures as a JSON list.

usage: packages.py simhash TEXTS | faiss ENTRIES QUERIES TABLES | faiss_nearest ENTRIES QUERIES
       | rensa TEXTS BANDS ROWS | rensa_long TEXTS | datasketch LABELLED_DIR
"""

import gc
import json
import re
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from time import perf_counter, process_time


def lines(path: str) -> list[str]:
    return Path(path).read_text(encoding="utf-8").split("\n")[:-1]


def simhash(texts: str) -> list[float]:
    """Nanoseconds a byte."""
    from simhash import Simhash

    seconds, size = 0.0, 0
    for text in lines(texts):
        start = perf_counter()
        try:
            Simhash(text)
        except OverflowError:  # With NumPy 2 it fails on any feature that occurs 256 times.
            continue
        seconds, size = seconds + perf_counter() - start, size + len(text.encode())
        if size > 2_000_000:
            break
    return [seconds * 1e9 / size]


def faiss(entries: str, queries: str, tables: str) -> list[float]:
    """Seconds to build, microseconds a query within distance 3, and the number of matches."""
    import faiss
    import numpy

    faiss.omp_set_num_threads(1)
    stored, asked = (numpy.fromfile(path, dtype="uint8").reshape(-1, 8) for path in (entries, queries))
    index = faiss.IndexBinaryMultiHash(64, int(tables), 64 // int(tables))
    index.nflip = 3 // int(tables)
    start = perf_counter()
    index.add(stored)
    built = perf_counter()
    _, _, found = index.range_search(asked, 4)  # Its bound is exclusive.
    return [built - start, (perf_counter() - built) * 1e6 / len(asked), len(found)]


def faiss_nearest(entries: str, queries: str) -> list[float]:
    """Microseconds for the nearest ten by a scan and by tables, and the sum of their distances."""
    import faiss
    import numpy

    faiss.omp_set_num_threads(1)
    stored, asked = (numpy.fromfile(path, dtype="uint8").reshape(-1, 8) for path in (entries, queries))
    tables = faiss.IndexBinaryMultiHash(64, 4, 16)
    tables.nflip = 3  # This is exact up to distance 15, and two flips miss some of the ten.
    times, sums = [], set()
    for index in (faiss.IndexBinaryFlat(64), tables):
        index.add(stored)
        start = perf_counter()
        distances, _ = index.search(asked, 10)
        times.append((perf_counter() - start) * 1e6 / len(asked))
        sums.add(int(distances.sum()))
    (total,) = sums
    return [*times, total]


def rensa_long(texts: str) -> list[float]:
    """Seconds of processor time to read a file and group its records by runs of three words, and how many it flags."""
    from rensa import RMinHash, RMinHashLSH

    start, index, flagged = process_time(), RMinHashLSH(0.7, 128, 16), 0
    with open(texts, encoding="utf-8") as records:
        for position, record in enumerate(records):
            words, sketch = record.lower().split(), RMinHash(128, 1)
            sketch.update(list(map(" ".join, zip(words, words[1:], words[2:], strict=False))))
            if index.query(sketch):
                flagged += 1
            else:
                index.insert(position, sketch)
    return [process_time() - start, flagged]


def rensa(texts: str, bands: str, rows: str) -> list[float]:
    """Seconds to tokenise and seconds to group, and then the positions that it flags as duplicates."""
    from rensa import RMinHash, RMinHashLSH

    records, permutations = lines(texts), int(bands) * int(rows)
    start = perf_counter()
    tokens = [record.lower().split() for record in records]
    tokenised = perf_counter()
    matrix = RMinHash.digest_matrix_from_token_sets(tokens, permutations, 1)
    flags = RMinHashLSH(0.5, permutations, int(bands)).query_duplicate_flags_matrix_one_shot(matrix)
    return [tokenised - start, perf_counter() - tokenised, *(i for i, flag in enumerate(flags) if flag)]


def datasketch(folder: str) -> list[object]:
    """The setting that errs least on the labelled sets, and the per cent lost and found on each with it."""
    from datasketch import MinHash, MinHashLSH

    errors: Counter[tuple[int, float]] = Counter()
    figures: dict[tuple[int, float], list[object]] = {}
    for path, n in product(sorted(Path(folder).glob("*.jsonl")), (1, 2, 3, 5)):
        records = [json.loads(line) for line in lines(str(path))]
        clusters = {record["cluster"] for record in records}
        sketches = MinHash.bulk((word_ngrams(record["text"], n) for record in records), num_perm=128)
        for threshold in (0.5, 0.6, 0.7, 0.8, 0.9):
            index, kept = MinHashLSH(threshold=threshold, num_perm=128), []
            for position, sketch in enumerate(sketches):
                if not index.query(sketch):
                    index.insert(position, sketch)
                    kept.append(records[position]["cluster"])
            lost, missed, surplus = len(clusters - set(kept)), len(kept) - len(set(kept)), len(records) - len(clusters)
            errors[n, threshold] += round(1e6 * (lost + missed) / len(records))
            found = round(100 - 100 * missed / surplus) if surplus else None
            figures.setdefault((n, threshold), []).append((path.stem, round(100 * lost / len(clusters), 2), found))
    best = min(errors, key=lambda setting: errors[setting])
    return [{"words in a shingle": best[0], "threshold": best[1]}, *figures[best]]


def word_ngrams(text: str, n: int) -> list[bytes]:
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.lower())
    return [" ".join(words[i : i + n]).encode() for i in range(max(len(words) - n + 1, 1))]


if __name__ == "__main__":
    gc.disable()  # Collecting would take most of the time that tokenising does.
    rivals = {rival.__name__: rival for rival in (simhash, faiss, faiss_nearest, rensa, rensa_long, datasketch)}
    print(json.dumps(rivals[sys.argv[1]](*sys.argv[2:])))
