import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["crates/seen-py/README.md", "docs/python.md"])
def test_the_examples_run(root, page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (root / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    subprocess.run([sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, check=True)
