"""What training needs from inference to validate by ROUGE. Neither may import the other."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphsum.data.example import Example
from graphsum.host.parallel import chunks
from graphsum.recipes.settings import Settings

if TYPE_CHECKING:
    from graphsum.models.contract import SummaryModel


def summarize_examples(
    model: "SummaryModel", settings: Settings, examples: Sequence[Example]
) -> list[str]:
    """The summaries that `infer` would write. Afterwards the model cannot train."""
    from graphsum.inference.generator import SummaryGenerator

    generator = SummaryGenerator(model, model.tokenizer, settings)
    batches = chunks(examples, generator.batch_size)
    return [model.tokenizer.decode(best.ids) for batch in batches for best in generator(batch)]
