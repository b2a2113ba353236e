"""Presets and configuration files, and the order in which they and the flags apply."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from graphsum.runtime.errors import UserError
from graphsum.runtime.user_code import is_custom, short_name
from graphsum.settings.base import G, unknown_setting, validated
from graphsum.settings.job import Settings
from graphsum.settings.run import RunSettings

_IN_WHEEL = Path(__file__).with_name("model_config")
PRESETS = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3] / "model_config"

# Three ways to say one thing, so choosing any of them replaces a preset's choice.
RUN_LENGTH = ("epoch", "max_steps", "max_minutes")


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.json"))


def preset_description(name: str) -> str:
    return json.loads((PRESETS / f"{name}.json").read_bytes())["description"]


def read_config(name: str | Path) -> dict[str, Any]:
    """The settings of a preset or a JSON file."""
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
    for key in values:
        if key not in Settings.flags():
            raise UserError(f"{path}: {unknown_setting(key, Settings)}")
    return values


def stated_settings(flags: Mapping[str, Any]) -> dict[str, Any]:
    """What the user wrote: flags, over --config_path, over a --config that is no preset."""
    given = {name: value for name, value in flags.items() if value != ""}
    config = given.get("config")
    own = read_config(config) if config and config not in preset_names() else {}
    model_file = (own | given).get("config_path")
    return _overlay(own | (read_config(Path(str(model_file))) if model_file else {}), given)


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
    if stored and is_custom(trained := stored.get("model_name")) and "model_name" not in chosen:
        raise UserError(
            f"the checkpoint is of the class {short_name(str(trained))}, whose code runs only if "
            f"you name it; if you trust that file, give --model_name {trained}"
        )
    values = _overlay(stored or {}, chosen)
    # A preset also holds the settings of other commands.
    accepted = {*group.flags(), *flags}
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
