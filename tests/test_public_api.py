"""Walks the public classes and functions. ruff does not see those that a private module defines."""

import inspect
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

api = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "docs" / "public_api.py")))
OBJECTS = api.public_objects()
CLASSES = {path: value for path, value in OBJECTS.items() if isinstance(value, type)}
PARAMETER_SECTION = re.compile(r"^(?:Other )?Parameters\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("path", CLASSES)
def test_a_class_is_at_most_four_classes_deep(path):
    ours = [base.__name__ for base in CLASSES[path].__mro__ if api.is_ours(base)]
    assert len(ours) <= 4, ours


def documented_parameters(docstring):
    entries = re.findall(r"^[^\s:][^:\n]*", "".join(PARAMETER_SECTION.findall(docstring)), re.MULTILINE)
    return {name.strip("\\* ") for entry in entries for name in entry.split(",")}


def docstring_faults(name, docstring, function):
    if not docstring:
        return [f"{name} has no docstring"]
    taken = set(inspect.signature(function).parameters) - {"self", "cls"} if inspect.isfunction(function) else set()
    documented = documented_parameters(docstring)
    faults = [f"{name} does not document {parameter}" for parameter in sorted(taken - documented)]
    if inspect.isfunction(function) and not inspect.getfullargspec(function).varkw:
        faults += [f"{name} does not take {parameter}" for parameter in sorted(documented - taken)]
    return faults


@pytest.mark.parametrize("path", OBJECTS)
def test_every_parameter_is_documented(path):
    value = OBJECTS[path]
    if path in CLASSES:
        faults = docstring_faults(path, inspect.cleandoc(value.__doc__ or ""), value.__init__)
        for name, function in api.public_members(value):
            if function.__name__ not in api.OPERATORS:
                faults += docstring_faults(f"{path}.{name}", inspect.getdoc(function), function)
    else:
        faults = docstring_faults(path, inspect.getdoc(value), value)
    assert not faults, "\n".join(faults)
