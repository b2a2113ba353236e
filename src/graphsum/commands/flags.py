"""Command-line flags, derived from the classes that declare the settings."""

import argparse
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic.fields import FieldInfo

from graphsum.runtime.errors import UserError
from graphsum.settings.base import ALIASES, Flag, Group, unknown_setting
from graphsum.settings.presets import own_flags


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see `{self.prog} --help`")


def parse_flags(
    command: str, description: str, options: type[Group], arguments: Sequence[str]
) -> dict[str, Any]:
    """The flags that were given, as text. Absent ones are left out, so that presets can apply."""
    parser = _Parser(
        prog=f"graphsum {command}",
        usage=f"graphsum {command} {_positionals(options)}[--flag VALUE ...]",
        description=description,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    own = _own_flags(options, arguments)
    for title, fields in ({"Your model": own} | _sections(options, own)).items():
        section = parser.add_argument_group(title)
        for name, field in fields.items():
            flag = name if Flag.POSITIONAL in field.metadata else f"--{name}"
            keywords = _argparse_keywords(field)
            if name == "train_set":
                keywords["nargs"] = "+"
            if name in options.ignored:
                keywords["help"] = argparse.SUPPRESS
            aliases = [f"--{ALIASES[name]}"] if name in ALIASES else []
            section.add_argument(flag, *aliases, **keywords)
    given, unknown = parser.parse_known_intermixed_args([_underscored(word) for word in arguments])
    if unknown and unknown[0].startswith("--"):
        raise UserError(unknown_setting(unknown[0][2:].partition("=")[0], options, own))
    if unknown:
        parser.error(f"unexpected argument {unknown[0]!r}")
    return {name: _as_typed(name, value) for name, value in vars(given).items()}


def _as_typed(name: str, value: Any) -> Any:
    """In an ASCII locale, Python leaves other bytes undecoded. That suits only paths."""
    if name in ("query", "names") or name.endswith("_column"):
        return value.encode(errors="surrogateescape").decode(errors="replace")
    return value[0] if name == "train_set" and len(value) == 1 else value


def _underscored(word: str) -> str:
    if not word.startswith("--"):
        return word
    name, equals, value = word[2:].partition("=")
    return f"--{name.replace('-', '_')}{equals}{value}"


def _own_flags(options: type[Group], arguments: Sequence[str]) -> dict[str, FieldInfo]:
    """Those of a user's model. The flags that can name one are read ahead of the others."""
    parser = _Parser(add_help=False, argument_default=argparse.SUPPRESS, allow_abbrev=False)
    for name in ("model_name", "config", "config_path"):
        parser.add_argument(f"--{name}", nargs="?")
    naming, _ = parser.parse_known_args([_underscored(word) for word in arguments])
    return own_flags(options, vars(naming))


def _positionals(options: type[Group]) -> str:
    return "".join(f"{name.upper()} " for name in options.marked(Flag.POSITIONAL))


def _sections(options: type[Group], own: Collection[str]) -> dict[str, dict[str, FieldInfo]]:
    """The common flags, then a section for each class that declares any, under its docstring."""
    remaining = {name: field for name, field in options.flags().items() if name not in own}
    sections = defaultdict[str, dict[str, FieldInfo]](dict)
    if options.common:
        sections["Most used"] = {name: remaining.pop(name) for name in options.common}
    for group in options.sections():
        names = [name for name in vars(group).get("__annotations__", {}) if name in remaining]
        if names:
            title = (group.__doc__ or "Settings").splitlines()[0].rstrip(".")
            sections[title] |= {name: remaining.pop(name) for name in names}
    return sections


def _argparse_keywords(field: FieldInfo) -> dict[str, Any]:
    text = (field.description or "").replace("%", "%%")
    if Flag.POSITIONAL in field.metadata:
        return {"help": text, "nargs": "+" if get_origin(field.annotation) is list else None}
    if Flag.SWITCH in field.metadata:
        return {"help": text, "action": "store_true"}
    if Flag.HIDDEN in field.metadata:
        return {"help": argparse.SUPPRESS}
    if not field.is_required() and field.default not in (None, (), []):
        text += f" Default: {field.default}."
    keywords = {"help": text, "metavar": _value_name(field.annotation)}
    return keywords | ({"nargs": "+"} if get_origin(field.annotation) is list else {})


def _value_name(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return "|".join(map(str, get_args(annotation)))
    if literals := [part for part in get_args(annotation) if get_origin(part) is Literal]:
        return _value_name(literals[0])
    for kind, name in {"bool": "true|false", "Path": "PATH", "int": "N", "float": "X"}.items():
        if kind in repr(annotation):
            return name
    return "VALUE"
