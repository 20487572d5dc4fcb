import itertools
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import seen


def test_threads_share_a_filter():
    known = seen.ScalableBloomFilter(1e-12)
    with ThreadPoolExecutor(4) as threads:
        batches = [np.arange(300_000), list(range(300_000))] * 2
        assert sum(threads.map(known.update, batches)) == 300_000


def test_a_batch_may_ask_the_filter_that_it_fills():
    known = seen.BloomFilter(9000, 1e-9)
    assert known.update(n for n in range(5000) if n not in known) == 5000


def test_a_forked_child_has_threads_of_its_own(corpus):
    kept = seen.deduplicate(corpus)
    with multiprocessing.get_context("fork").Pool(1) as children:
        assert children.apply_async(seen.deduplicate, [corpus]).get(timeout=300) == kept


def endless_pairs():
    index = seen.Index(bits=256)
    index.update(range(3_000_000), np.random.default_rng(1).integers(2**63, size=3_000_000))
    return lambda: index.pairs(9)


# Each of these would take many minutes at least, so returning at all shows that it stopped.
ENDLESS = {
    "update": lambda: lambda: seen.BloomFilter(9, 0.1).update(itertools.repeat("a")),
    "fingerprints": lambda: lambda: seen.fingerprint_many(["words and more words " * 50_000] * 1_000_000),
    "deduplicate": lambda: lambda: seen.deduplicate(["words and more words " * 500_000] * 1_000_000),
    "pairs": endless_pairs,
}


@pytest.mark.parametrize("name", ENDLESS)
def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c(name):
    call, previous = ENDLESS[name](), signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer is a Python thread, so it can fire only while the call lets go of the GIL.
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    signal.signal(signal.SIGINT, previous)
