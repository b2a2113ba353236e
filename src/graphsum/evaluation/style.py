"""What summaries are like, apart from their ROUGE: length, novelty, repetition, BLEU."""

from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

from graphsum.evaluation.splitting import unmarked
from graphsum.evaluation.tokens import lenient_tokens
from graphsum.text.chinese import is_chinese
from graphsum.text.languages import lacks_spaces
from graphsum.text.words import count_words

ORDERS = (1, 2, 3, 4)


def style_of(
    summary: str, documents: Sequence[str] = (), references: Sequence[str] = ()
) -> dict[str, float]:
    """Percentages are left out where there is no n-gram, or no document to be novel against."""
    text = unmarked(summary)
    tokens = lenient_tokens([text])
    words, sources = tokens.words(text), list(map(tokens.words, documents))
    style = {"words": float(count_words(text))}
    if references:
        style["reference_words"] = fmean(count_words(unmarked(text)) for text in references)
    for order in ORDERS:
        if written := list(_ngrams(words, order)):
            unseen = set(written)
            style[f"repeated{order}"] = 100 * (1 - len(unseen) / len(written))
            if documents:
                unseen.difference_update(*(_ngrams(source, order) for source in sources))
                novel = sum(map(unseen.__contains__, written))
                style[f"novel{order}"] = 100 * (novel / len(written))
    return style


def mean_style(styles: Sequence[dict[str, float]]) -> dict[str, float]:
    shares = (f"{kind}{order}" for kind in ("novel", "repeated") for order in ORDERS)
    names = ["words", "reference_words", *shares]
    values = {name: [style[name] for style in styles if name in style] for name in names}
    return {name: fmean(found) for name, found in values.items() if found}


def bleu(candidates: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, str]:
    """Corpus BLEU in lower case, and sacreBLEU's signature."""
    from sacrebleu import BLEU

    metric = BLEU(lowercase=True, force=True, tokenize=_bleu_tokenizer(references))
    streams: Iterable[list[str | None]] = (
        [unmarked(texts[index]) if index < len(texts) else None for texts in references]
        for index in range(max(map(len, references)))
    )
    result = metric.corpus_score(list(map(unmarked, candidates)), list(streams))  # type: ignore[arg-type]
    return result.score, str(metric.get_signature())


def _bleu_tokenizer(references: Sequence[Sequence[str]]) -> str:
    for name, suits in (("zh", is_chinese), ("char", lacks_spaces)):
        if 2 * sum(suits(texts[0]) for texts in references) > len(references):
            return name
    return "13a"


def _ngrams(words: Sequence[str], order: int) -> Iterable[Hashable]:
    return zip(*(words[start:] for start in range(order)), strict=False) if order > 1 else words
