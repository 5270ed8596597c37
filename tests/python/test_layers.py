"""A folder of the engine uses only those under it, as the manual's picture draws them."""

import re

from support import ROOT

PICTURE = (ROOT / "docs/images/architecture.svg").read_text()
LAYERS = [each.split(", ") for each in re.findall(r'class="layer"[^>]*>([^<]*)', PICTURE)][::-1]
HEIGHTS = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}


def folders_included(path):
    return set(re.findall(r'#include "(\w+)/', path.read_text())) - {"semgp"}


def test_the_picture_has_every_folder():
    assert HEIGHTS.keys() == {path.name for path in (ROOT / "cpp/src").iterdir()}


def test_no_folder_includes_one_above_or_beside_it():
    for path in (ROOT / "cpp/src").glob("*/*"):
        for folder in folders_included(path) - {path.parent.name}:
            assert HEIGHTS[folder] < HEIGHTS[path.parent.name], f"{path} includes {folder}"


def test_bindings_apps_and_headers_use_the_public_headers_alone():
    for folder in ("bindings", "cpp/apps", "cpp/include"):
        for path in (ROOT / folder).rglob("*.[ch]*"):
            assert not folders_included(path), path
