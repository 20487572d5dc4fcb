"""Writes the benchmarks' corpora, a record a line, from unpacked Debian packages.

usage: corpora.py USR_SHARE OUTPUT_DIR
"""

import gzip
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path


def read(root: Path, *patterns: str) -> Iterator[str]:
    for path in sorted(path for pattern in patterns for path in root.glob(pattern)):
        if path.is_file():
            data = path.read_bytes()
            yield (gzip.decompress(data) if path.suffix in (".gz", ".dz") else data).decode(errors="ignore")


def split(texts: Iterable[str], boundary: str) -> Iterator[str]:
    return (piece for text in texts for piece in re.split(boundary, text))


def write(path: Path, records: Iterable[str]) -> None:
    lines = (" ".join(record.split()) for record in records)
    path.write_text("".join(line + "\n" for line in lines if len(line) >= 30), encoding="utf-8")


def cjk_lines(text: str) -> str:
    """The lines that are mostly Chinese or Japanese, without the markup between them."""
    return " ".join(line for line in text.splitlines() if len(line.encode()) > 2.2 * len(line))


def main(share: Path, output: Path) -> None:
    english = list(read(share, "doc/python3.11/html/_sources/**/*.txt"))
    cjk = [cjk_lines(page) for page in read(share, "man/ja/*/*.gz", "man/zh_CN/*/*.gz")]
    poems = split(read(share, "games/fortunes/*00"), r"\n%\n")
    write(output / "english-pages.txt", english)
    write(output / "english-short.txt", split(english, r"\n\s*\n"))
    write(output / "cjk-pages.txt", cjk)
    write(output / "cjk-short.txt", [*split(cjk, "。"), *poems])

    manuals = read(share, "doc/linux-doc-6.1/html/_sources/**/*.txt", "perl/*/pod/*.pod", "dictd/gcide.dict.dz")
    senses = split(read(share, "dictd/wn.dict.dz"), r"\n\s+(?:[a-z]+ )?\d+: ")
    write(output / "paragraphs.txt", [*split([*english, *manuals], r"\n\s*\n"), *senses, *split(cjk, "。")])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
