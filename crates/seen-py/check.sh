#!/usr/bin/env bash
# Lints and tests the Python package, in an environment that it keeps in target/python. It needs
# Python 3.11, and Java 17 for Spark. Any arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")"
environment="$PWD/../../target/python"

if ! command -v java >/dev/null; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update --quiet
  $sudo apt-get install --quiet --yes default-jre-headless
fi
[ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
source "$environment/bin/activate"
pip install --quiet --disable-pip-version-check --no-compile --requirement requirements-test.txt

set -x
ruff format --check . ../../xtask
ruff check . ../../xtask
mypy
wheels=$(mktemp -d)
maturin build --quiet --out "$wheels"
pip install --quiet --disable-pip-version-check --force-reinstall --no-deps "$wheels"/*.whl
rm -r "$wheels"
python -m mypy.stubtest seen._seen --allowlist tests/stub-allowlist.txt
pytest --quiet "$@"
