"""The docs' examples: ```console blocks run in bash, and ```pycon blocks as doctests.

A command must exit with 0, unless it ends in a comment such as `# exits with 2`.
"""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, needs_corpora

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A command goes on after a backslash, inside single quotes, and to the end of a here-document.
COMMAND = re.compile(r"^\$ ([^\n]*<<'?EOF'?.*?\nEOF|(?:\\\n|'[^']*'|[^\n])*)\n", re.M | re.S)
STATUS = re.compile(r"# exits with (\d+)$")


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S))


def check_console(console):
    parts = COMMAND.split(console)[1:]
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        done = subprocess.run(
            ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        printed = done.stdout.strip()
        assert doctest.OutputChecker().check_output(shown.strip(), printed, FLAGS), printed
        status = int(stated[1]) if (stated := STATUS.search(command)) else 0
        assert done.returncode == status, f"{command}\nneeds `# exits with {done.returncode}`"


@pytest.mark.parametrize("command", ["false", "true  # exits with 1", "exit 2  # exits with 1"])
def test_an_example_with_another_exit_status_fails(command):
    with pytest.raises(AssertionError, match="exits with"):
        check_console(f"$ {command}\n")


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "console") or blocks(page, "pycon")],
    ids=lambda page: page.name,
)
def test_examples_print_what_the_page_shows(page, server, tmp_path, monkeypatch):
    if page.name == "walkthrough.md":
        needs_corpora()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    console, python = (
        blocks(page, language).replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
        for language in ("console", "pycon")
    )
    check_console(console)

    examples = doctest.DocTestParser().get_doctest(python, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
