"""All that differs between the stored versions of our checkpoints."""

from typing import Any

from graphsum.data.attachments import with_absolute_paths

FORMAT_VERSION = 2


def migrated(header: dict[str, Any]) -> dict[str, Any]:
    """The content of settings.json, as the present version has it."""
    return _from_version_1(header) if header["version"] == 1 else header


def _from_version_1(header: dict[str, Any]) -> dict[str, Any]:
    """It recorded no inputs, and named its salience model and its ranker by their paths."""
    settings = with_absolute_paths(header["settings"]) | {"rules_version": 1}
    # GraphSum 0.1, which had no writing rules, stored its default as if someone had chosen it.
    if "whole_words" not in settings and settings.get("decode_batch_size") == 16:
        settings["decode_batch_size"] = None
    return header | {"version": 2, "settings": settings, "inputs": {}}
