import copy
import pickle

import pytest

import seen

MAKERS = {
    "fixed": lambda **options: seen.BloomFilter(5000, 1e-9, **options),
    "scalable": lambda **options: seen.ScalableBloomFilter(1e-9, **options),
    "removable": lambda **options: seen.RemovableFilter(5000, 1e-9, **options),
    "expiring": lambda **options: seen.ExpiringBloomFilter(3, 1e-9, **options),
}
SECRET = b"0123456789abcdef"
# The golden files, which Rust wrote, hold these.
GOLDEN_KEYS = ["", "abc", b"apple", "布隆过滤", b"\7" * 100, b"\7" * 300, 0, -1, 2**64 - 1, 2**128 - 1]


@pytest.fixture(params=MAKERS)
def make(request):
    return MAKERS[request.param]


def test_keys_are_found_one_by_one_and_in_batches(make):
    known = make()
    assert not known and known.add("a") and not known.add(b"a") and known
    assert known.update(range(3000)) == 3000
    assert known.add_many([1, "1", "1", -(2**127)]) == [False, True, False, True]
    assert known.contains_many(range(2000, 3500)) == [n < 3000 for n in range(2000, 3500)]
    assert known.contains_many(range(2900, 5000)) == [n < 3000 for n in range(2900, 5000)]
    assert "b" not in known and 2999 in known and known.rate == 1e-9
    assert 2900 < known.estimated_count() < 3100 and 0 < known.false_positive_rate() < 1e-9
    known.clear()
    assert known == make()


def test_a_filter_survives_files_pickles_and_copies(make, tmp_path):
    known = make(seed=7)
    known.update(["a", "b"])
    known.save(tmp_path / "known.seen")
    assert (tmp_path / "known.seen").read_bytes() == known.to_bytes()
    opened = [type(known).load(str(tmp_path / "known.seen")), type(known).from_bytes(bytearray(known.to_bytes()))]
    for same in [*opened, pickle.loads(pickle.dumps(known)), copy.copy(known), copy.deepcopy(known)]:
        assert same == known and same.add("c") and same != known


def test_a_secret_stays_out_of_files_and_pickles(make):
    keyed = make(secret=SECRET)
    keyed.add("a")
    assert "a" in type(keyed).from_bytes(keyed.to_bytes(), secret=SECRET) and "a" in copy.deepcopy(keyed)
    with pytest.raises(ValueError, match="pass it as `secret`"):
        type(keyed).from_bytes(keyed.to_bytes())
    with pytest.raises(TypeError, match="secret"):
        pickle.dumps(keyed)


@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [
        (seen.BloomFilter, "bloom-seeded-wide", {}),
        (seen.BloomFilter, "bloom-keyed", {"secret": SECRET}),
        (seen.ScalableBloomFilter, "scalable", {}),
        (seen.RemovableFilter, "removable-wide", {}),
        (seen.ExpiringBloomFilter, "expiring", {}),
    ],
)
def test_keys_are_those_of_rust(root, kind, name, options):
    known = kind.load(root / "tests/golden" / f"{name}.seen", **options)
    assert all(key in known for key in GOLDEN_KEYS) and all(known.contains_many(GOLDEN_KEYS))
    assert not any(known.contains_many(["0", 1, -2, 2**64, -(2**64)]))


def test_files_pass_to_and_from_the_command(command, tmp_path):
    lines, ours, theirs = ["a", "图书馆", "42"], tmp_path / "ours.seen", tmp_path / "theirs.seen"
    command("filter", "build", "--capacity", 100, "--rate", 1e-6, "-o", theirs, stdin="\n".join(lines))
    known = seen.BloomFilter(100, 1e-6)
    known.update(lines)
    known.save(ours)
    assert ours.read_bytes() == theirs.read_bytes()
    assert command("filter", "check", ours, stdin="b\n图书馆\n") == "图书馆\n"


def test_fixed_filters_combine():
    low, high, both = (seen.BloomFilter(100, 1e-9) for _ in range(3))
    low.update(range(60)), high.update(range(40, 100)), both.update(range(100))
    assert low | high == both and low.issubset(both) and not both.issubset(low)
    assert (low & high).contains_many([0, 50, 99]) == [False, True, False]
    low |= low
    low |= high
    assert low == both and not both.is_overfull()
    both.update(range(1000))
    assert both.is_overfull()
    with pytest.raises(ValueError, match="differ in size"):
        low | seen.BloomFilter(1000, 1e-9)


def test_keys_are_removed_and_expire():
    live = seen.RemovableFilter(10, 1e-9)
    live.update(["a", "a", "c"])
    assert len(live) == 3 and live.discard_many(["a", "d"]) == 1 and "a" in live
    live.remove("a")
    assert "a" not in live and not live.discard("a")
    with pytest.raises(KeyError):
        live.remove("a")

    week = seen.ExpiringBloomFilter(2, 1e-9)
    week.add("a"), week.rotate()
    assert "a" in week
    week.rotate()
    assert "a" not in week
    with pytest.raises(TypeError, match="has no len"):
        len(week)


def test_a_full_filter_says_how_many_keys_went_in():
    for full in [seen.RemovableFilter(3000, 1e-9), seen.ScalableBloomFilter(1e-9, memory_limit=30_000)]:
        with pytest.raises(seen.FullError) as refusal:
            full.update(range(10_000))
        assert full.contains_many(range(10_000)) == [n < refusal.value.accepted for n in range(10_000)]
        with pytest.raises(seen.FullError):
            full.add("one more")


def test_bad_files_and_arguments_raise_the_usual_exceptions(tmp_path):
    path, saved = tmp_path / "known.seen", seen.BloomFilter(100, 0.01).to_bytes()
    with pytest.raises(FileNotFoundError) as missing:
        seen.BloomFilter.load(path)
    assert missing.value.filename == str(path)
    for data, cause in [(saved[:-1], "cut short"), (saved + b"\n", "extra bytes"), (b"text" * 99, "magic number")]:
        path.write_bytes(data)
        with pytest.raises(seen.FormatError, match=cause):
            seen.BloomFilter.load(path)
    with pytest.raises(seen.FormatError, match="holds a fixed Bloom filter"):
        seen.ScalableBloomFilter.from_bytes(saved)
    with pytest.raises(ValueError, match="between 0 and 1"):
        seen.BloomFilter(100, 1.5)
    with pytest.raises(IsADirectoryError):
        seen.BloomFilter(100, 0.01).save(tmp_path)


def test_saving_keeps_links_and_permissions(tmp_path):
    real, link, known = tmp_path / "real", tmp_path / "link", seen.BloomFilter(100, 0.01)
    real.touch(0o600), link.symlink_to(real)
    known.save(link)
    assert link.is_symlink() and real.read_bytes() == known.to_bytes() and real.stat().st_mode & 0o777 == 0o600
