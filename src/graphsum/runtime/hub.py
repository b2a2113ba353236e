"""A pretrained model's files: in a folder, or on Hugging Face and then in its cache."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

from graphsum.runtime.console import log
from graphsum.runtime.errors import UserError, required_packages
from graphsum.runtime.failed_downloads import refuse_failed_download
from graphsum.runtime.folders import cache_folder, can_write
from graphsum.runtime.guest import default_variables

T = TypeVar("T")
_DENIED = HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN


class MissingFileError(UserError):
    """The model lacks a file."""


def model_files(model: str, *names: str) -> list[Path]:
    """What is cached needs no network. The rest is announced, with its size, and downloaded."""
    paths = {name: _local_file(model, name) for name in names}
    if missing := [name for name in names if not paths[name]]:
        sizes = {name: _size(model, name) for name in missing}
        if absent := [name for name in missing if sizes[name] is None]:
            raise _missing_file(model, absent[0])
        megabytes = sum(filter(None, sizes.values())) / 1e6
        log.info(f"downloading {', '.join(missing)} of {model}, {megabytes:,.1f} MB, once")
        paths |= {name: _download(model, name) for name in missing}
    return [Path(str(paths[name])) for name in names]


def first_model_file(model: str, names: Sequence[str]) -> Path:
    """The first of `names` that the model has or, when Hugging Face fails, that is cached."""
    try:
        found = next((name for name in names if has_file(model, name)), None)
    except UserError:
        if not (found := next((name for name in names if _local_file(model, name)), None)):
            raise
    if found is None:
        raise _missing_file(model, " or ".join(names))
    return model_files(model, found)[0]


def has_file(model: str, name: str) -> bool:
    return bool(_local_file(model, name)) or _size(model, name) is not None


def _local_file(model: str, name: str) -> Path | None:
    if Path(model).is_dir():
        refuse_failed_download(Path(model, name))
        return Path(model, name) if Path(model, name).is_file() else None
    with required_packages():
        import huggingface_hub as hub

    with _hub_errors(model):
        for folder in (None, _writable_cache()):
            if isinstance(cached := hub.try_to_load_from_cache(model, name, folder), str):
                return Path(cached)
    return None


def _download(model: str, name: str) -> Path:
    import huggingface_hub as hub

    # The client's transfers keep a cache of their own, also under the home.
    is_usable = can_write(Path(hub.constants.HF_XET_CACHE))
    variables = {} if is_usable else {"HF_XET_CACHE": str(cache_folder() / "huggingface/xet")}
    download = partial(hub.hf_hub_download, model, name, cache_dir=_writable_cache())
    with _hub_errors(model), default_variables(variables):
        return Path(_with_or_without_token(model, download))


def _writable_cache() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE) if can_write(Path(HF_HUB_CACHE)) else cache_folder() / "huggingface"


def _with_or_without_token(model: str, request: Callable[..., T]) -> T:
    """Hugging Face refuses a stale token even for a public model, which needs none."""
    import huggingface_hub as hub

    try:
        hub.get_token()
    except OSError:  # its file is in a home that cannot be read
        return request(token=False)
    try:
        return request()
    except Exception as error:
        if _status(error) != HTTPStatus.UNAUTHORIZED or not _sent_token(error):
            raise
    try:
        return request(token=False)
    except Exception as error:
        if _status(error) not in _DENIED:
            raise
    raise UserError(
        f"Hugging Face refuses your token, and does not give {model} without one; "
        "renew HF_TOKEN, or the token that `hf auth login` stored"
    )


def _size(model: str, name: str) -> int | None:
    """Of a file on Hugging Face, or None if it is not there."""
    if Path(model).is_dir():
        return None
    import huggingface_hub as hub

    with _hub_errors(model):
        try:
            ask = partial(hub.get_hf_file_metadata, hub.hf_hub_url(model, name))
            return _with_or_without_token(model, ask).size or 0
        except hub.errors.HfHubHTTPError as error:
            if _status(error) != HTTPStatus.NOT_FOUND or _is_gated(error):
                raise
            return None


def _missing_file(model: str, name: str) -> UserError:
    if Path(model).is_dir():
        return MissingFileError(f"{model} has no {name}; give a folder that save_pretrained wrote")
    if not has_file(model, "config.json"):
        return _unknown_model(model)
    return MissingFileError(f"{model} on Hugging Face has no {name}; choose another model")


def _unknown_model(model: str) -> UserError:
    return UserError(
        f"{model} is neither a folder nor a model on Hugging Face; check its name, "
        "or set HF_TOKEN if it is private"
    )


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the client lets its HTTP library's own errors through
        if _is_gated(error):
            raise UserError(
                f"{model} is gated; ask for access on its Hugging Face page, and set HF_TOKEN "
                "to a token of that account"
            ) from None
        if _status(error) in _DENIED or isinstance(error, ValueError):
            raise _unknown_model(model) from None
        cause = str(error).partition("\n")[0]
        raise UserError(
            f"cannot download {model} from Hugging Face ({cause}); check the network, "
            "or give a folder with its files"
        ) from None


def _is_gated(error: Exception) -> bool:
    from huggingface_hub.errors import GatedRepoError

    return isinstance(error, GatedRepoError)


def _sent_token(error: Any) -> bool:
    return "authorization" in error.response.request.headers


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
