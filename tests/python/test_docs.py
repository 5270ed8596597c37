"""Runs each page's examples in order, in an empty folder.

A `python` or `sh` block is run. A block that starts with a file's name, as a comment, is written
there. `console` blocks install things or need a cluster, and are left alone.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import semgp
from support import ROOT

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?:#|//) (\w+\.\w+)\n")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in blocks if language not in ("console", "text")]


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, scratch, request):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    names = {}
    for language, code in blocks_of(page):
        if language == "cpp":
            cache = (request.getfixturevalue("cpp_examples") / "CMakeCache.txt").read_text()
            environment["semgp_DIR"] = re.search("semgp_DIR:PATH=(.*)", cache)[1]
        if named := FILE_NAME.match(code):
            (scratch / named[1]).write_text(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            assert language == "sh"
            subprocess.run(["bash", "-ec", code], env=environment, check=True)


def test_the_api_page_is_current_and_has_every_public_name():
    written = runpy.run_path(ROOT / "docs/reference.py")["page"]()
    assert (ROOT / "docs/api.md").read_text("utf-8") == written, "run python docs/reference.py"
    listed = re.findall(r"^(?:### |\*\*`)(\w+)", written, re.MULTILINE)
    assert set(listed) >= set(semgp.__all__) - {"__version__"}


def test_the_figures_script_draws(paper_data, scratch):
    script = ROOT / "docs/paper_figures.py"
    subprocess.run([sys.executable, script, scratch, "--generations=5", "--runs=1"], check=True)
    drawn = {path.name for path in scratch.iterdir()}
    assert drawn == {"mdd.png", "mutations.png"}
    assert drawn <= {path.name for path in (ROOT / "docs/images").iterdir()}
