import gc
import os

import pyarrow as pa
import pytest

import seen

FERRY = "The night ferry to the islands leaves at nine."
LIBRARY = "市图书馆从下周一起延长开放时间，晚上十点闭馆。"


@pytest.mark.parametrize("settings", [{}, {"preset": "exact"}, {"preset": "loose", "keep": "last"}, {"threshold": 0.9}])
def test_verdicts_are_those_of_the_command(near, corpus, settings):
    kept = seen.deduplicate(corpus, **settings)
    assert kept == [kept for kept, _ in near(corpus, *(f"--{name}={value}" for name, value in settings.items()))]
    assert 100 < len(set(kept)) < len(corpus) - 100


def test_an_explanation_names_what_decided():
    why = seen.explain("Take 5 mg twice a day with food", "Take 50 mg twice a day with food")
    assert not why and (why.reason, why.differences) == ("a number differs: 5 became 50", [("5", "50")])
    assert seen.explain(FERRY, FERRY.upper()).is_duplicate
    assert not seen.explain(f"{FERRY}{seen.PART_SEPARATOR}yes", f"{FERRY}{seen.PART_SEPARATOR}no")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"preset": "lose"}, "exact, strict"), ({"threshold": 60}, "at most 1"), ({"keep": "best"}, "fullest, first")],
)
def test_wrong_settings_are_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        seen.deduplicate([], **settings)


def test_a_store_checks_adds_and_removes(tmp_path):
    with seen.Store(tmp_path / "kept.seen") as store:
        assert store.add("ferry", FERRY) is None and store.add("ferry", FERRY) is None
        assert store.add("shout", FERRY.upper()) == store.check(FERRY.lower()) == seen.Found("ferry", 1.0)
        found = store.add_many(["a", "b", "c"], pa.array([FERRY, LIBRARY, f"【转发】{LIBRARY}"]))
        assert [duplicate and duplicate.id for duplicate in found] == ["ferry", "c", None]
        with pytest.raises(BlockingIOError):
            seen.Store(tmp_path / "kept.seen")
        assert store.remove("ferry") == 1
        store.compact(), store.verify()
    with pytest.raises(ValueError, match="closed"):
        store.check(FERRY)
    with seen.Store(tmp_path / "kept.seen", read_only=True) as store:
        assert list(store) == ["c"] and len(store) == 1
        assert [duplicate and duplicate.id for duplicate in store.check_many([FERRY, LIBRARY, None])] == [
            None,
            "c",
            None,
        ]
        with pytest.raises(PermissionError):
            store.add("ferry", FERRY)


def test_a_store_that_is_never_closed_passes_to_the_command(command, tmp_path):
    seen.Store(tmp_path / "kept.seen").add("ferry", FERRY)
    gc.collect()
    assert command("dedup", "--state", tmp_path / "kept.seen", stdin=f"{FERRY.upper()}\n{LIBRARY}\n") == f"{LIBRARY}\n"
    assert seen.Store(tmp_path / "kept.seen", read_only=True).check(LIBRARY)


def test_a_forked_child_leaves_the_store_alone(tmp_path):
    with seen.Store(tmp_path / "kept.seen") as store:
        store.add_many(["ferry"], [FERRY])
        if (child := os.fork()) == 0:
            try:
                store.add("library", LIBRARY)
            except RuntimeError:
                store.close()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
    with seen.Store(tmp_path / "kept.seen") as store:
        store.verify()
        assert list(store) == ["ferry"]
