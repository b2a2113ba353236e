"""What a result was made from besides its data and the values of its settings."""

from pathlib import Path

from graphsum.checkpoints import open_checkpoint
from graphsum.data.attachments import attached_files
from graphsum.runtime.identity import code_identity, identity
from graphsum.runtime.user_code import file_of, is_custom
from graphsum.settings.job import Settings


def input_identities(settings: Settings) -> dict[str, str]:
    """The content of each file that the settings name, by setting. Absent files are left out."""
    files = attached_files(dict(settings))
    if settings.encoder:  # a name on the hub is no path
        files["encoder"] = Path(settings.encoder)
    found = {name: identity(path) for name, path in files.items() if path.exists()}
    if is_custom(name := settings.model.model_name):
        found["model_name"] = code_identity(file_of(name), file_of(name).parent)
    for name in ("init_checkpoint", "init_pretraining_params"):
        if (path := getattr(settings, name)) and path.exists():
            found[name] = open_checkpoint(path).identity()
    return found
