import json
import pickle
import random

import numpy as np
import pyarrow as pa
import pytest

import seen

FERRY = "The night ferry to the islands leaves at nine."


def recorded(root, name):
    return map(json.loads, (root / "crates/simhash/tests/data" / name).read_text(encoding="utf-8").split("\n")[:-1])


def test_the_python_packages_are_matched(root):
    schemes = {"current": "python-simhash", "legacy": "python-simhash-legacy", "legacy_py2": "python-simhash-py2"}
    found = []
    for row in recorded(root, "python-simhash.jsonl"):
        hashing = {"text": seen.fingerprint, "features": seen.fingerprint_tokens}.get(row["kind"])
        for field, scheme in schemes.items():
            if hashing and row.get(field) and row["f"] <= 128:
                found.append((row["id"], hashing(row[row["kind"]], scheme, bits=row["f"]) == int(row[field])))
    for row in recorded(root, "python-hashes-simhash.jsonl"):
        scheme = {"byte_text": "python-hashes", "codepoint_text": "python-hashes-unicode"}.get(row["kind"])
        if scheme and row["bits"] <= 128:
            found.append((row["id"], seen.fingerprint(row["text"], scheme, bits=row["bits"]) == int(row["value"])))
    assert len(found) > 300 and [id for id, is_equal in found if not is_equal] == []


def test_fingerprints_are_those_of_the_command(command):
    for bits in [64, 128, 256]:
        printed = command("fingerprint", "--decimal", "--bits", bits, stdin=FERRY)
        assert seen.fingerprint(FERRY, bits=bits) == int(printed.split()[1])
    assert seen.distance(2**255 + 1, 3) == 2 and seen.distance(-1, np.uint64(2**64 - 2)) == 1


def test_each_setting_makes_another_scheme(tmp_path):
    text, model = f"{FERRY} the the the", seen.IdfModel([FERRY, "the islands"])
    settings = [{}, {"words": 1}, {"chars": 4}, {"count": True}, {"seed": 1}, {"idf": model}, {"bits": 256}]
    schemes = [seen.Scheme(**setting) for setting in settings]
    fingerprints = [seen.fingerprint(text, scheme) for scheme in schemes]
    assert len(set(schemes)) == len(set(fingerprints)) == len(settings)
    assert [seen.fingerprint(text, pickle.loads(pickle.dumps(scheme))) for scheme in schemes] == fingerprints
    model.save(tmp_path / "model.seen")
    assert seen.Scheme(idf=seen.IdfModel.load(tmp_path / "model.seen")) == seen.Scheme(idf=model)
    assert seen.fingerprint_tokens({"a": 2.5, "b": 1}) == seen.fingerprint_tokens(["a"])
    with pytest.raises(ValueError, match="unknown scheme"):
        seen.fingerprint(text, "minhash")
    with pytest.raises(ValueError, match="takes only `bits`"):
        seen.Scheme("python-simhash", seed=1)


@pytest.mark.parametrize("bits", [64, 256])
def test_the_index_answers_as_a_scan_does(bits):
    draw = random.Random(1)
    centres = [draw.getrandbits(bits) for _ in range(20)]
    entries = [draw.choice(centres) ^ 1 << draw.randrange(bits) ^ 1 << draw.randrange(bits) for _ in range(300)]
    index, other = seen.Index(bits=bits), seen.Index(bits=bits)
    assert index.update(range(200), entries[:200]) == 200 and other.update(np.arange(200, 300), entries[200:]) == 100
    index = pickle.loads(pickle.dumps(index | other))
    assert sorted(index.items()) == list(enumerate(entries)) and sorted(index) == list(range(300))

    scan = sorted(((entry ^ entries[0]).bit_count(), id) for id, entry in enumerate(entries))
    assert index.within(entries[0], 4) == [(id, distance) for distance, id in scan if distance <= 4]
    assert index.nearest(entries[0], 30) == [(id, distance) for distance, id in scan[:30]]
    pairs = sorted(((entries[a] ^ entries[b]).bit_count(), a, b) for b in range(300) for a in range(b))
    assert index.pairs() == [(a, b, distance) for distance, a, b in pairs if distance <= 3] != []

    assert index.add(0, 5) and index[0] == [5, entries[0]] and len(index) == 301
    assert (index.remove(0, 5), index.remove(0), 0 in index) == (1, 1, False)


def test_the_index_takes_a_signed_column_and_refuses_what_does_not_fit(root):
    index = seen.Index()
    index.update(pa.array([7]), pa.array([-1]))
    assert index.within(2**64 - 1) == [(7, 0)]
    with pytest.raises(ValueError, match="does not fit in 64 bits"):
        index.add(1, 2**64)
    with pytest.raises(ValueError, match="2 ids for 1 fingerprints"):
        index.update([1, 2], [1])
    with pytest.raises(TypeError, match="at fingerprint 1"):
        index.update([1, 2], pa.array([1, None]))
    with pytest.raises(ValueError, match="schemes differ"):
        index |= seen.Index("python-simhash")
    saved = seen.Index.load(root / "tests/golden/index-96.seen")
    assert saved.within(seen.fingerprint(FERRY, saved.scheme), 0) == [(0, 0)]


def test_clusters_are_those_of_the_command(near, corpus):
    labels = seen.cluster(corpus)
    assert labels == [kept for kept, _ in near(corpus, "--method", "snn")]
    assert len(set(labels)) < len(set(seen.cluster(corpus, min_distance=1))) < len(corpus)
