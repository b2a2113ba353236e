"""What a page has beside its story. Only a dateline or a label that is certain is cut off."""

import re

from graphsum.text.analysis import Analysis
from graphsum.text.sentence_kinds import BOILERPLATE, chances
from graphsum.text.words import count_words

SURE = 0.9  # chance from which a line is boilerplate, and so no title
LONGEST_PLACE = 5  # words before an agency's mark; more are a headline that ran into it

_DASH = r"(?:[—–―_]|--|-(?= ))"
_AGENCY = r"[(\[] ?(?i:ap|afp|upi|reuters|cnn\w*|bloomberg|xinhua) ?[)\]]"
_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’]+"
_DAY = r"(?:, (?:[A-Z][a-z]+\.? \d\d?|\d\d? [A-Z][a-z]+\.?)(?:,? \d{4})?)"
_PLACE = rf"{_CAPITALS}(?:[ -]{_CAPITALS}){{0,3}}(?:, (?:[A-Z][\w.]+ ?){{1,3}})?{_DAY}?"
_AGENCY_MARK = re.compile(
    rf'((?:(?![a-z]{{5}}[.!?] ).){{0,200}}?){_AGENCY} ?(?:{_DASH} ?|(?=[A-Z“"]))'
)
_DATELINE = re.compile(
    rf"{_PLACE} ?(?:(?:\([^()]{{2,25}}\) ?)?{_DASH} ?|(?<=\. )\([A-Z]+\) |(?<=[A-Z]{{5}} )(?=The ))"
    r'(?=[A-Z“"](?:\S* ){12})'
)
_LEADING_NOTE = re.compile(r"\( ?[^() ]+ [^() ][^()]*\) (?=[\w“\"])")
# A time stamp or a video's length, and then a new sentence.
_STAMP = re.compile(
    r"[^.]{0,200}(?:(?:\||&#124;) \d\d?: ?\d\d|\( ?\d\d?: ?\d\d ?\)(?= [A-Z])) (?=(?:\S+ ){8})"
)
_LABEL = re.compile(
    r"^(?:(?i:(?:story continues below|skip) advertisement|story highlights)"
    r"|(?i:(?:photo )?(?:advertisement )*continue reading the main story|(?:advertisement ){2,})"
    rf"|{_DASH}|[►•■*]"
    r'|(?:CLOSE|Advertisement|ADVERTISEMENT) (?=[A-Z][a-z]|[“"])'
    r"|[^，。]{2,16}\d+日[电讯] ?(?:[（(][^）)]{2,20}[）)])?|(?:\[\d{1,3}\])+)"
    r'|(?<=[.,!?”"])(?:\[\d{1,3}\])+$'
)


def is_boilerplate(line: str) -> bool:
    return bool(chances([line], ["head"])[0, BOILERPLATE] > SURE)


def without_labels(sentence: str) -> list[str]:
    """A headline before an agency's mark is kept as a piece of its own, and so is a note."""
    pieces = [sentence]
    if (mark := _AGENCY_MARK.match(sentence)) and not _is_aside(sentence, mark):
        is_place = count_words(mark[1]) <= LONGEST_PLACE
        pieces = ["" if is_place else mark[0], sentence[mark.end() :]]
    elif note := _LEADING_NOTE.match(sentence) or _STAMP.match(sentence):
        pieces = [note[0], sentence[note.end() :]]
    return [text for piece in pieces if (text := _LABEL.sub("", piece).strip())]


def without_dateline(paragraph: str) -> str:
    """For one with no agency's mark: a place in capitals and a dash, before a long sentence."""
    found = _DATELINE.match(paragraph)
    return paragraph[found.end() :] if found and not _is_aside(paragraph, found) else paragraph


def _is_aside(text: str, opening: re.Match[str]) -> bool:
    """Whether a second dash closes what the first began: `NATO — Sweden's new ally — said`."""
    rest = text[opening.end() :].partition(". ")[0]
    starts_inside = rest[:1].islower() and bool(Analysis(text).inner_capitals)
    return (
        not rest or starts_inside or (opening.re is _DATELINE and len(re.findall(_DASH, rest)) == 1)
    )
