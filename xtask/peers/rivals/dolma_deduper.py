"""Times the Rust core of Dolma's deduper on two processes, and prints its seconds as a JSON list.

usage: dolma_deduper.py trim DOCUMENTS PARAGRAPHS | overlap DOCUMENTS ITEMS NGRAMS

DOCUMENTS and ITEMS are folders called `documents`. It only marks spans, and a second run of its mixer,
which is not timed, would cut them.
"""

import importlib.util
import json
import os
import shutil
import sys
import tempfile
from functools import cache
from importlib.metadata import files
from pathlib import Path
from time import perf_counter
from typing import Any


@cache
def core() -> Any:
    """Loads the extension alone, since importing the package loads all its taggers."""
    [library] = (file.locate() for file in files("dolma") or [] if file.suffix == ".so")
    specification = importlib.util.spec_from_file_location("dolma", str(library))
    assert specification
    return importlib.util.module_from_spec(specification)


def run(scratch: str, documents: str, keys: int, rate: float, read_only: bool, ngrams: dict[str, Any] | None) -> None:
    paragraphs = {"attribute_name": "repeated", "by_ngram": ngrams}
    bloom_filter = {"file": f"{scratch}/filter", "read_only": read_only, "size_in_bytes": 0}
    configuration = {
        "documents": [f"{documents}/*.jsonl"],
        "dedupe": {"name": "repeated", "paragraphs": paragraphs, "skip_empty": True, "min_length": 36},
        "bloom_filter": bloom_filter | {"estimated_doc_count": keys, "desired_false_positive_rate": rate},
        "work_dir": {"input": f"{scratch}/input", "output": f"{scratch}/output"},
        "processes": 2,
        "is_s3_volume": False,
    }
    core().deduper_entrypoint(json.dumps(configuration))


def trim(scratch: str, documents: str, paragraphs: str) -> None:
    run(scratch, documents, int(paragraphs), 1e-9, False, None)


def overlap(scratch: str, documents: str, items: str, ngrams: str) -> None:
    """Runs of eight words, of which the corpus is asked for every fourth. Nothing confirms a hit."""
    for folder, stride in [(items, 1), (documents, 4)]:
        by_ngram = {"ngram_length": 8, "stride": stride, "overlap_threshold": 0.5}
        run(scratch, folder, int(ngrams), 1e-4, folder == documents, by_ngram)


if __name__ == "__main__":
    os.environ["RUST_LOG"] = "error"
    job, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        start = perf_counter()
        jobs: dict[str, Any] = {"trim": trim, "overlap": overlap}
        jobs[job](scratch, *arguments)
        print(json.dumps([perf_counter() - start]))
    # It skips a file whose attributes are there.
    for folder in filter(os.path.isdir, arguments):
        shutil.rmtree(Path(folder).parent / "attributes")
