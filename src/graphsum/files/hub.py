"""A pretrained model's files: in a folder, or on Hugging Face and then in its cache."""

from http import HTTPStatus
from pathlib import Path

from graphsum.display.console import log
from graphsum.errors import UserError

_NOT_THERE = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


def model_files(model: str, *names: str) -> list[Path]:
    """What is cached needs no network. The rest is announced, with its size, and downloaded."""
    if Path(model).is_dir():
        for name in names:
            if not Path(model, name).is_file():
                raise UserError(f"{model} has no {name}; give a folder that save_pretrained wrote")
        return [Path(model, name) for name in names]
    try:
        return _from_hub(model, names)
    except Exception as error:  # the client lets its HTTP library's own errors through
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in _NOT_THERE or isinstance(error, ValueError):
            raise UserError(
                f"{model} is neither a folder nor a model with {' and '.join(names)} on "
                "Hugging Face; check its name"
            ) from None
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"cannot download {model} from Hugging Face ({cause}); check the network, "
            "or give a folder with its files"
        ) from None


def _from_hub(model: str, names: tuple[str, ...]) -> list[Path]:
    import huggingface_hub as hub

    paths = {name: hub.try_to_load_from_cache(model, name) for name in names}
    if missing := [name for name in names if not isinstance(paths[name], str)]:
        found = (hub.get_hf_file_metadata(hub.hf_hub_url(model, name)) for name in missing)
        megabytes = sum(file.size or 0 for file in found) / 1e6
        log.info(f"downloading {', '.join(missing)} of {model}, {megabytes:,.1f} MB, once")
        paths |= {name: hub.hf_hub_download(model, name) for name in missing}
    return [Path(str(paths[name])) for name in names]
