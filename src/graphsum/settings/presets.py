"""Presets and configuration files, and the order in which they and the flags apply."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from graphsum.runtime.errors import UserError
from graphsum.runtime.user_code import is_custom, short_name
from graphsum.settings.base import G, Group, unknown_setting, validated
from graphsum.settings.job import Recipe, Settings
from graphsum.settings.run import RunSettings
from graphsum.settings.search import refuse_freer_search
from graphsum.settings.systems import own_fields, system_of

_IN_WHEEL = Path(__file__).with_name("model_config")
PRESETS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "model_config"

# Three ways to say one thing, so choosing any of them replaces a preset's choice.
RUN_LENGTH = ("epoch", "max_steps", "max_minutes")


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.json"))


def preset_description(name: str) -> str:
    return json.loads((PRESETS / f"{name}.json").read_bytes())["description"]


def read_config(name: str | Path, model_name: object = None) -> dict[str, Any]:
    """The settings of a preset or a JSON file. A `model_name` beats the file's."""
    path = PRESETS / f"{name}.json" if name in preset_names() else Path(name)
    if not path.is_file():
        raise UserError(f"{name} is neither a file nor a preset ({', '.join(preset_names())})")
    try:
        values = json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f'{path} must hold one JSON object, such as {{"beam_size": 5}}')
    values.pop("description", None)
    if unknown := [key for key in values if key not in Settings.flags()]:
        own = _own_fields(model_name or values.get("model_name"))
        if unknown := [key for key in unknown if key not in own]:
            raise UserError(f"{path}: {unknown_setting(unknown[0], Settings, own)}")
    return values


def own_flags(group: type[Group], flags: Mapping[str, Any]) -> dict[str, FieldInfo]:
    """What a user's model adds to `group`, if the flags or their configuration name one."""
    if not issubclass(group, Recipe):
        return {}
    return _own_fields(flags.get("model_name") or stated_settings(flags).get("model_name"))


def _own_fields(model_name: object) -> dict[str, FieldInfo]:
    try:
        return own_fields(system_of(model_name)) if is_custom(model_name) else {}
    except ValueError as error:
        raise UserError(str(error)) from None


def stated_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    """What the user wrote: flags, over --config_path, over a --config that is no preset."""
    given = {name: value for name, value in flags.items() if value != ""}
    config = given.get("config")
    model_name = given.get("model_name")
    own = read_config(config, model_name) if config and config not in preset_names() else {}
    model_file = (own | given).get("config_path")
    if model_file:
        own |= read_config(Path(str(model_file)), model_name or own.get("model_name"))
    return _overlay(own, given)


def chosen_settings(flags: Mapping[str, Any], kept: Collection[str] = ()) -> dict[str, Any]:
    """What the user wrote, over a preset that has no say in the settings `kept`."""
    preset = read_config(flags["config"]) if flags.get("config") in preset_names() else {}
    return _overlay({k: v for k, v in preset.items() if k not in kept}, stated_settings(flags))


def resolve(
    group: type[G],
    flags: Mapping[str, Any],
    stored: Mapping[str, Any] | None = None,
    kept: Collection[str] = (),
) -> G:
    """Build `group` from the user's choices, over `stored` settings."""
    chosen = chosen_settings(flags, kept)
    refuse_freer_search(chosen)
    if stored and is_custom(trained := stored.get("model_name")) and "model_name" not in chosen:
        raise UserError(
            f"the checkpoint is of the class {short_name(str(trained))}, whose code runs only if "
            f"you name it; if you trust that file, give --model_name {trained}"
        )
    values = _overlay(stored or {}, chosen)
    if "validation_steps" in stated_settings(flags):
        values["fit_validation_steps"] = False
    elif "validation_steps" not in (stored or {}):
        values.setdefault("fit_validation_steps", True)
    # A preset also holds the settings of other commands.
    accepted = {*group.flags(), *flags, *own_flags(group, flags)}
    return validated(group, {key: values[key] for key in values if key in accepted})


def run_settings(flags: Mapping[str, Any]) -> RunSettings:
    """The part that no checkpoint stores, and so is known before one is opened."""
    chosen = chosen_settings(flags)
    return validated(
        RunSettings, {k: v for k, v in chosen.items() if k in RunSettings.model_fields}
    )


def _overlay(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    replaced = RUN_LENGTH if any(name in upper for name in RUN_LENGTH) else ()
    kept = {key: value for key, value in lower.items() if key not in replaced}
    return {**kept, **_following_bound(lower, upper), **upper}


def _following_bound(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, int]:
    """If `upper` moves one bound of the length past the other, that one moves too."""
    try:
        least, most = int(lower["min_out_len"]), int(lower["max_out_len"])
        if int(upper.get("max_out_len", most)) < least:
            return {"min_out_len": least * int(upper["max_out_len"]) // most}
        if int(upper.get("min_out_len", least)) > most:
            return {"max_out_len": int(upper["min_out_len"]) + most - least}
    except (KeyError, ValueError, TypeError, ZeroDivisionError):  # validation names a bad value
        pass
    return {}
