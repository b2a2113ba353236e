"""A pretrained model's files: in a folder, or on Hugging Face and then in its cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from graphsum.display.console import log
from graphsum.errors import UserError
from graphsum.files.failed_downloads import refuse_failed_download


class MissingFileError(UserError):
    """The model lacks a file."""


def model_files(model: str, *names: str) -> list[Path]:
    """What is cached needs no network. The rest is announced, with its size, and downloaded."""
    paths = {name: _at_hand(model, name) for name in names}
    if missing := [name for name in names if not paths[name]]:
        sizes = {name: _size(model, name) for name in missing}
        if absent := [name for name in missing if sizes[name] is None]:
            raise _lacks(model, absent[0])
        import huggingface_hub as hub

        megabytes = sum(filter(None, sizes.values())) / 1e6
        log.info(f"downloading {', '.join(missing)} of {model}, {megabytes:,.1f} MB, once")
        with _hub_errors(model):
            paths |= {name: Path(hub.hf_hub_download(model, name)) for name in missing}
    return [Path(str(paths[name])) for name in names]


def first_model_file(model: str, names: Sequence[str]) -> Path:
    """The first of `names` that the model has or, when Hugging Face fails, that is cached."""
    try:
        found = next((name for name in names if has_file(model, name)), None)
    except UserError:
        if not (found := next((name for name in names if _at_hand(model, name)), None)):
            raise
    if found is None:
        raise _lacks(model, " or ".join(names))
    return model_files(model, found)[0]


def has_file(model: str, name: str) -> bool:
    return bool(_at_hand(model, name)) or _size(model, name) is not None


def _at_hand(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        refuse_failed_download(Path(model, name))
        return Path(model, name) if Path(model, name).is_file() else None
    import huggingface_hub as hub

    with _hub_errors(model):
        cached = hub.try_to_load_from_cache(model, name)
    return Path(cached) if isinstance(cached, str) else None


def _size(model: str, name: str) -> int | None:
    """Of a file on Hugging Face, or None if it is not there."""
    if Path(model).is_dir():
        return None
    import huggingface_hub as hub

    with _hub_errors(model):
        try:
            return hub.get_hf_file_metadata(hub.hf_hub_url(model, name)).size or 0
        except hub.errors.HfHubHTTPError as error:
            if _status(error) != HTTPStatus.NOT_FOUND or _is_gated(error):
                raise
            return None


def _lacks(model: str, name: str) -> UserError:
    if Path(model).is_dir():
        return MissingFileError(f"{model} has no {name}; give a folder that save_pretrained wrote")
    if not has_file(model, "config.json"):
        return _unknown(model)
    return MissingFileError(f"{model} on Hugging Face has no {name}; choose another model")


def _unknown(model: str) -> UserError:
    return UserError(
        f"{model} is neither a folder nor a model on Hugging Face; check its name, "
        "or set HF_TOKEN if it is private"
    )


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client lets its HTTP library's own errors through
        if _is_gated(error):
            raise UserError(
                f"{model} is gated; ask for access on its Hugging Face page, and set HF_TOKEN "
                "to a token of that account"
            ) from None
        hidden = _status(error) in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        if hidden or isinstance(error, ValueError):
            raise _unknown(model) from None
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"cannot download {model} from Hugging Face ({cause}); check the network, "
            "or give a folder with its files"
        ) from None


def _is_gated(error: Exception) -> bool:
    from huggingface_hub.errors import GatedRepoError

    return isinstance(error, GatedRepoError)


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
