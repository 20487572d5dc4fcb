#!/usr/bin/env bash
# Fetches what the benchmarks need besides crates into target/tools. For Debian 12, with micromamba.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p target/tools/debs
cd target/tools

[ -d boost ] || micromamba create --yes --quiet --prefix "$PWD/boost" --channel conda-forge libboost-headers
[ -x bin/runiq ] || cargo install --quiet --root . huniq runiq
[ -d python ] || python3 -m venv python
python/bin/pip install --quiet datasketch faiss-cpu maturin pyarrow "pyspark[sql]" rbloom rensa simhash
# Only its Rust core is timed, and the rest needs hundreds of packages.
python/bin/pip install --quiet --no-deps dolma==1.2.1

if [ ! -d debian ]; then
  (cd debs && apt-get download dict-gcide dict-wn fortunes-zh libguava-java linux-doc-6.1 manpages-ja \
    manpages-zh perl-doc python3.11-doc)
  for package in debs/*.deb; do dpkg -x "$package" debian; done
fi
python/bin/python ../../rivals/corpora.py debian/usr/share .
