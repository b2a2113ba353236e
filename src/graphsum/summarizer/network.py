"""One loaded network, which threads and searches share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from graphsum.models.start import start_paddle
from graphsum.runtime.paddle_state import paddle_lock
from graphsum.settings.job import Settings

if TYPE_CHECKING:
    from graphsum.inference.generator import SummaryGenerator
    from graphsum.models.contract import SummaryModel


class SharedNetwork:
    def __init__(self, load: Callable[[], "SummaryModel"]) -> None:
        """It is loaded at first use, on the card that is current then, and stays there."""
        self._load = load
        self._generator: SummaryGenerator | None = None
        self._gpu: int | None = None

    @contextmanager
    def generator(self, settings: Settings) -> Iterator["SummaryGenerator"]:
        """For this thread alone. A generator function must not yield inside the block."""
        with paddle_lock():
            self._gpu = start_paddle(settings.use_cuda, settings.threads, self._gpu)
            from graphsum.inference.generator import SummaryGenerator

            if self._generator is None:
                model = self._load()
                self._generator = SummaryGenerator(model, model.tokenizer, settings)
            self._generator.search_with(settings)
            yield self._generator
