"""No released command, flag, preset or Python name disappears."""

import inspect
import json
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from graphsum.cli import COMMANDS
from graphsum.experiment.grid import read_grid
from graphsum.recipes.presets import preset_names

INTERFACE = json.loads((Path(__file__).with_name("0.1.0") / "interface.json").read_bytes())


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_a_command_keeps_its_flags(command):
    assert command in COMMANDS
    accepted = import_module(f"graphsum.cli.{command}").Options.flags()
    assert set(INTERFACE["flags"][command]) - set(accepted) == set()


def test_presets_and_experiments_keep_their_names():
    assert set(INTERFACE["presets"]) - set(preset_names()) == set()
    assert all(read_grid(name).systems for name in INTERFACE["experiments"])


@pytest.mark.parametrize("name", INTERFACE["python"])
def test_a_python_name_takes_the_calls_that_it_took(name):
    value, released = pkgutil.resolve_name(name), INTERFACE["python"][name]
    if released is None:  # an attribute or an exception, which only has to be there
        return
    signature = inspect.signature(value)
    named = [(key, optional) for key, kind, optional in released if not kind.startswith("VAR")]
    by_position = [key for key, kind, _ in released if kind == "POSITIONAL_OR_KEYWORD"]
    assert list(signature.parameters)[: len(by_position)] == by_position
    signature.bind_partial(*by_position)
    signature.bind(**{key: None for key, optional in named if not optional})
    signature.bind(**{key: None for key, _ in named})
    kinds = {parameter.kind.name for parameter in signature.parameters.values()}
    assert {kind for _, kind, _ in released if kind.startswith("VAR")} <= kinds
