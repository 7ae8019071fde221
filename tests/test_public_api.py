"""Walks the public classes and functions, wherever they are defined."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

api = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "docs" / "public_api.py")))
OBJECTS = api.public_objects()
CLASSES = {path: value for path, value in OBJECTS.items() if isinstance(value, type)}


@pytest.mark.parametrize("path", CLASSES)
def test_a_class_is_at_most_four_classes_deep(path):
    ours = [base.__name__ for base in CLASSES[path].__mro__ if api.is_ours(base)]
    assert len(ours) <= 4, ours
