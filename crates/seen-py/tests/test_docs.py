import re

import pytest


@pytest.mark.parametrize("page", ["crates/seen-py/README.md", "docs/python.md"])
def test_the_examples_run(root, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})
