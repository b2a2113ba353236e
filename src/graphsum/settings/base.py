"""What every group of settings shares: unknown keys are refused, with one readable message."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError

ALIASES = {"random_seed": "seed"}  # another name, as a flag and as a keyword


def split_commas(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def join_commas(value: Any) -> Any:
    """A list as the one word that a flag takes."""
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else value


# The release's scripts pass an empty value for a path that they do not use.
OptionalPath = Annotated[Path | None, BeforeValidator(lambda value: value or None)]

Fraction = Annotated[float, Field(ge=0, lt=1)]


class Flag(Enum):
    """`Annotated` markers for a field that is no ordinary `--name VALUE` flag."""

    POSITIONAL = auto()
    SWITCH = auto()  # takes no value
    HIDDEN = auto()  # accepted, but left out of --help


class Binding(Enum):
    """`Annotated` markers for how a checkpoint depends on a setting."""

    WEIGHTS = auto()  # it decides which tensors there are, so it cannot change
    COMPUTATION = auto()  # it changes what the same tensors compute
    OPTIMIZER = auto()  # it decides what the training state holds


class Group(BaseModel):
    """Settings. A field's name is its flag and its key; its docstring is its help."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        protected_namespaces=(),
        defer_build=True,
    )

    # Inherited flags that have no effect on this command, and which its --help leaves out.
    ignored: ClassVar[frozenset[str]] = frozenset()
    # Those that most users need, which --help lists first.
    common: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def flags(cls) -> dict[str, FieldInfo]:
        """The keys that it accepts."""
        return cls.model_fields

    @classmethod
    def sections(cls) -> Sequence[type]:
        """The classes that declare its flags, in the order of --help."""
        return cls.__mro__

    @classmethod
    def marked(cls, marker: Enum) -> list[str]:
        return [name for name, field in cls.model_fields.items() if marker in field.metadata]

    def inactive(self) -> set[str]:
        """Its fields that have no effect, given the values of the others."""
        return set()


G = TypeVar("G", bound=Group)


def validated(group: type[G], values: Mapping[str, Any], origin: object = None) -> G:
    """Build `group`, or raise a `UserError` that names `origin` and the setting at fault."""
    try:
        return group.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        problem = unknown_setting(str(first["loc"][0]), group)
    elif first["type"] == "missing":
        problem = f"--{first['loc'][0]} is required"
    else:
        problem = first["msg"].removeprefix("Value error, ")
        if first["loc"]:
            reason = problem[0].lower() + problem[1:]
            problem = f"{first['loc'][0]} cannot be {first['input']!r}: {reason}"
    raise UserError(f"{origin}: {problem}" if origin else problem)


def unknown_setting(name: str, group: type[Group], own: Iterable[str] = ()) -> str:
    close = difflib.get_close_matches(name.replace("-", "_"), [*group.flags(), *own], n=1)
    remedy = f"did you mean {close[0]}?" if close else "--help lists the known ones"
    return f"unknown setting {name}; {remedy}"


def note_no_effect(names: Iterable[str], subject: str) -> None:
    if listed := sorted(names):
        verb = "has" if len(listed) == 1 else "have"
        log.warning(f"{', '.join(listed)} {verb} no effect on {subject}")


def given(flags: Mapping[str, Any]) -> set[str]:
    """The release's scripts pass an empty value for what they do not use."""
    return {name for name, value in flags.items() if value not in ("", None)}
