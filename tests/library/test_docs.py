"""The examples of the README and of the library's page print what they show."""

import doctest
import re

import pytest

from testkit.support import CHECKOUT


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sessions = re.findall(r"```pycon\n(.*?)```", (CHECKOUT / page).read_text(encoding="utf-8"), re.DOTALL)
    examples = doctest.DocTestParser().get_doctest("\n".join(sessions), {}, page, page, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 3
    assert not result.failed
