import json
import random
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """Runs the `seen` command of this checkout, and returns what it prints."""

    def run(*arguments, stdin=""):
        cargo = ["cargo", "run", "--quiet", "--all-features", "--bin", "seen", "--", *map(str, arguments)]
        return subprocess.run(cargo, cwd=ROOT, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout

    return run


@pytest.fixture(scope="session")
def near(command):
    """Returns, for each text, the position that the command keeps for it and their score."""

    def run(texts, *options):
        lines = "".join(json.dumps({"text": text or "", "id": n}) + "\n" for n, text in enumerate(texts))
        rows = command("near", "--format", "jsonl", "--id", "id", *options, stdin=lines).splitlines()
        return [(int(kept), score) for _, kept, score in (row.split("\t") for row in rows)]

    return run


@pytest.fixture(scope="session")
def corpus():
    """Pairs, copies, a flood, a template, a chain of revisions, Chinese and blanks, in a seeded order."""
    draw = random.Random(1)

    def words(count):
        return ["".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(count)]

    def edited(page):
        at = draw.randrange(len(page))
        return page[:at] + words(1) + page[at:]

    pages, flooded, template, revisions = [words(60) for _ in range(400)], words(80), words(50), words(150)
    pages += [edited(page) for page in pages[:150]] + pages[100:200] + [pages[0]] * 50
    pages += [edited(flooded) for _ in range(300)] + [template + words(12) for _ in range(200)]
    pages += [revisions[start : start + 40] for start in range(0, 110, 3)]
    chinese = ["".join(chr(draw.randrange(0x4E00, 0x9000)) for _ in range(60)) for _ in range(50)]
    texts = [" ".join(page) for page in pages] + chinese + [f"转发：{text}！" for text in chinese] + ["", " ", None] * 2
    draw.shuffle(texts)
    return texts
