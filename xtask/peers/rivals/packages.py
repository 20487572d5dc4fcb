"""Times the rivals that are Python packages, and prints the figures as a JSON list.

usage: packages.py simhash TEXTS | faiss ENTRIES QUERIES TABLES | rensa TEXTS BANDS ROWS | datasketch LABELLED_DIR
"""

import gc
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from time import perf_counter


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


def pairs(labels: Iterable[object]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def datasketch(folder: str) -> list[tuple[str, float]]:
    """Pairwise F1 on each labelled set: 128 permutations of word 3-grams, at a threshold of 0.5."""
    from datasketch import MinHash, MinHashLSH

    scores = []
    for path in sorted(Path(folder).glob("*.jsonl")):
        records = [json.loads(line) for line in lines(str(path))]
        kept, labels = MinHashLSH(threshold=0.5, num_perm=128), []
        for position, record in enumerate(records):
            words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", record["text"].lower())
            sketch = MinHash(num_perm=128)
            sketch.update_batch([" ".join(words[i : i + 3]).encode() for i in range(max(len(words) - 2, 1))])
            labels.append(min(kept.query(sketch), default=position))
            if labels[-1] == position:
                kept.insert(position, sketch)
        truth = [record["cluster"] for record in records]
        scores.append((path.stem, round(2 * pairs(zip(truth, labels)) / (pairs(truth) + pairs(labels)), 3)))
    return scores


if __name__ == "__main__":
    gc.disable()  # Collecting would take most of the time that tokenising does.
    rivals = {rival.__name__: rival for rival in (simhash, faiss, rensa, datasketch)}
    print(json.dumps(rivals[sys.argv[1]](*sys.argv[2:])))
