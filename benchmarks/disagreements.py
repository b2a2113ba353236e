"""How many planted disagreements are listed, and what is listed on untouched clusters.

A plant changes, in one document, a number that another document gives before the same word. The
number is in digits or is a word from two to twelve; it is no year, date or time, and the word is
no stop word. It is doubled, tripled or halved. Nothing checks that both count the same thing.
It reports the odd rows; `--even` gives those that the detector was developed on.
"""

import argparse
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from measure import SHARED, require

from graphsum import read_corpus
from graphsum.extractive import Passage
from graphsum.extractive.body import body_sentences
from graphsum.extractive.links import Judge, Links
from graphsum.text.lexicon import stop_words
from graphsum.text.paragraphs import split_paragraphs

WHOLE_CLUSTERS = SHARED / "data/multinews-full/valid.csv"
PLANTS_A_CLUSTER = 5
WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
SPELLED = {word: value for value, word in enumerate(WORDS.split()) if value > 1}
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
MENTION = re.compile(
    rf"(?P<month>{MONTH} )?(?<![\w.,:/-])(?P<number>\d+(?:,\d{{3}})*(?:\.\d+)?|{'|'.join(SPELLED)})"
    r"[ -](?P<word>[a-z]{3,})\b"
)
Mention = tuple[int, re.Match[str]]  # with the index of its sentence


def remembering_judge() -> Judge:
    """That of `--verify true`. A plant changes few pairs, so the others are not asked again."""
    from graphsum.evaluation.support import Verifier

    verifier, known = Verifier(), {}

    def judge(pairs: Sequence[tuple[str, str]]) -> list:
        new = [pair for pair in pairs if pair not in known]
        known.update(zip(new, verifier.relations(new), strict=True))
        return [known[pair] for pair in pairs]

    return judge


def disagreements_in(
    sentences: Sequence[Passage], judge: Judge | None
) -> list[tuple[Passage, ...]]:
    undated = [None] * (sentences[-1].document + 1) if sentences else []
    return Links(sentences, undated, judge).disagreements() if sentences else []


def shared_figures(sentences: Sequence[Passage]) -> list[list[Mention]]:
    """The mentions of each number and word that two documents have."""
    mentions = defaultdict(list)
    for index, sentence in enumerate(sentences):
        for match in MENTION.finditer(sentence.text):
            is_date = match["month"] or re.fullmatch(r"(1[5-9]|20)\d\d|0+", match["number"])
            if not is_date and match["word"] not in stop_words():
                mentions[match["number"], match["word"]].append((index, match))
    return [m for m in mentions.values() if len({sentences[i].document for i, _ in m}) > 1]


def changed(number: str, chance: random.Random) -> str:
    value = SPELLED.get(number) or float(number.replace(",", ""))
    new = value * chance.choice([2, 3, 0.5] if value >= 4 else [2, 3])
    return f"{new:,.2f}" if "." in number else f"{int(new):,}"


def trials(
    sentences: Sequence[Passage], chance: random.Random, judge: Judge | None
) -> Iterator[tuple[str, str, bool]]:
    """For each plant: its extent, the form of its number, and whether it is listed."""
    shared = shared_figures(sentences)
    for mentions in chance.sample(shared, min(len(shared), PLANTS_A_CLUSTER)):
        chosen = chance.choice(mentions)
        document, number = sentences[chosen[0]].document, chosen[1]["number"]
        every = [mention for mention in mentions if sentences[mention[0]].document == document]
        new = changed(number, chance)
        for extent, targets in (("every mention", every), ("one mention", [chosen])):
            planted = list(sentences)
            for index, match in reversed(targets):
                text, (start, end) = planted[index].text, match.span("number")
                planted[index] = replace(planted[index], text=text[:start] + new + text[end:])
            altered = {planted[index] for index, _ in targets}
            # It must stand against the old number: an entry about another figure does not count.
            old = re.compile(rf"(?<![\w.,]){re.escape(number)}(?![.,]?\d)", re.IGNORECASE)
            listed = any(
                altered.intersection(entry)
                and any(other.document != document and old.search(other.text) for other in entry)
                for entry in disagreements_in(planted, judge)
            )
            yield extent, "words" if number in SPELLED else "digits", listed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--even", action="store_true", help="use the even rows")
    parser.add_argument("--show", action="store_true", help="print what untouched clusters list")
    parser.add_argument("--verify", action="store_true", help="with the entailment model")
    options = parser.parse_args()
    require(WHOLE_CLUSTERS)
    judge = remembering_judge() if options.verify else None
    planted, found, entries, seconds = Counter(), Counter(), [], []
    for row, cluster in list(enumerate(read_corpus(WHOLE_CLUSTERS)))[not options.even :: 2]:
        sentences = body_sentences(list(map(split_paragraphs, cluster.documents)))
        start = time.process_time()
        entries += [(row, entry) for entry in disagreements_in(sentences, judge)]
        seconds.append(time.process_time() - start)
        for extent, form, listed in trials(sentences, random.Random(row), judge):
            for kind in (extent, f"{extent}, in {form}"):
                planted[kind] += 1
                found[kind] += listed
    for row, entry in entries if options.show else ():
        print(f"row {row}", *(f"  [{s.document}] {s.text}" for s in entry), sep="\n")
    for kind, count in sorted(planted.items()):
        print(f"{kind}: {found[kind]} of {count} listed, {found[kind] / count:.0%}")
    print(
        f"untouched: {len(entries)} listed in {len(seconds)} clusters; a cluster takes "
        f"{1000 * statistics.median(seconds):.1f} ms (median), {1000 * max(seconds):.0f} at most"
    )


if __name__ == "__main__":
    main()
