"""How a sentence rewriter of rules_version 1 selects its sentences, and which rewritings are whole.

Stored checkpoints must keep giving the same ids, so nothing here may change.
"""

import re
import sys
from collections.abc import Sequence
from itertools import chain

import numpy as np

from graphsum.extractive.centrality import centrality, likeness
from graphsum.extractive.composing import Composer, Rules
from graphsum.extractive.hits import Hits
from graphsum.extractive.passages import Passage, Vector
from graphsum.extractive.salience import SalienceModel
from graphsum.extractive.soundness import is_reporting
from graphsum.text.analysis import Analysis
from graphsum.text.sentences import ends_sentence, whole_sentences
from graphsum.text.words import count_words

RULES = Rules(
    window=sys.maxsize,
    least_fitness=0,
    most_unused=sys.maxsize,
    head=0,
    phrase=0,
    knows_leads=False,
    to_news=0.9,
    to_other=0.9,
    unknown_thing=1,
    second_lead=1,
    free_places=0,
)
CENTRALITY = 0.4  # the power of a sentence's centrality in its weight
OFF_QUERY = 0.1  # what is left of the score of a sentence without a word of the query
LONGEST_CAPTION = 80  # words; in a longer paragraph, each sentence is judged alone
CHATTY = 0.4  # what is left of the score of a sentence in which its writer or reader appears
LONGEST = 60  # words; a longer sentence is often a list, or several run together

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_AGENCY = r"(?:ap|afp|epa|upi|reuters|cnn\w*|getty(?: images)?|associated press|shutterstock|alamy)"
_PICTURE = r"(?:photo(?:graph)?|picture|image|illustration|screen ?shot|video)s?"
_POSES = r"(?:speak|hold|walk|pose|arrive|stand|sit|smile|wave|attend|gesture|listen|perform)s"
_SIDE = r"(?:(?:second |third )?from |far |front |top )?(?:left|right|cent(?:er|re)|above|below)"
_PLACE = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’]+(?:[ -][A-ZÀ-Þ][A-ZÀ-Þ.'’]+){0,3}(?:, (?:[A-Z][\w.]+ ?){1,3})?"
_DASH = r"(?:[—–―_]|--|-(?= ))"


def _any_of(*patterns: str) -> re.Pattern[str]:
    """For text in lower case, which is searched far faster than with IGNORECASE."""
    return re.compile("|".join(patterns))


_CREDIT = _any_of(
    rf"(?:^|[.(\[|] ?)(?:file )?{_PICTURE}(?: credit| courtesy| source)?(?: ?:| by | courtesy )",
    r"\b(?:(?:image|media|photo) (?:caption|copyright|credit)|(?:hide|toggle) caption)\b",
    rf"\b{_AGENCY}(?: photo| images)? ?/|/ ?{_AGENCY}\b|\b(?:getty images|via ap|ap photo)\b",
    r"\| [\w ]+/\w+|图片来源|[（(](?:资料图|图)[^）)]{0,12}[）)]|记者.{2,4} ?摄",
)
_DESCRIPTION = _any_of(
    r"^(?:file ?[-–—:]|enlarge|slideshow|pictured)",
    r"^(?:the scene (?:of|at|outside)|an? (?:\w+ )?view of)",
    rf"\b(?:file|in (?:this|an undated)[^;]{{0,40}}) {_PICTURE}\b",
    r"^(?:this|an?) (?:\S+ ){0,5}(?:photo|image) (?:provided|released|made|taken|shows)",
    rf"(?:, |\( ?)(?:{_SIDE}|pictured[\w ]{{0,12}}|[lr])(?:,| ?\))",
    r"\b(?:is|are) (?:pictured|seen (?:here|in|at|on|before|during))\b",
    rf"(?:day,? |, ){_MONTH} \d+, \d{{4}}(?:\.|,? in [^.]{{3,30}}\.)$",
    rf'^(?:[^,"“]{{5,90}}|[^,"“]{{5,60}},[^,"“]+,) {_POSES} (?:\w+ ){{0,4}}(?:at|during|after) '
    r'[^"“.]*\.$',
)
_PLEAS = (
    r"sign (?:me )?up (?:for|here|now)|subscribe (?:to|now|today|for)|(?:our|daily) newsletter",
    r"(?:your|digital) subscri|your inbox|our mailing list|(?:click|tap) (?:here|on the|to)",
    r"(?:follow|like|join|contact|email) us\b|follow .{1,40} on (?:twitter|facebook|instagram)",
    r"(?:log|sign) in to|continue reading|breaking news (?:alerts|emails)|stay up to date",
    r"delivered (?:to you|weekday|daily)|scroll down|video below|read on\b",
    r"(?:see|watch|read) .{0,40}(?:below|above|here)\W*$",
)
_SMALL_PRINT = (
    r"all rights reserved|copyright .{0,3}\d{4}|contributed (?:to this|reporting)",
    r"(?:reporting|editing|writing) by|(?:can|may) be reached at|original article",
    r"this (?:story|article|post|material) (?:has been|was|will be|first|originally|may not)",
    r"(?:will|to) update this|(?:we|site) uses? cookies|your (?:browser|device|ad ?blocker)",
    r"enable javascript|(?:privacy policy|terms of (?:use|service)) and|embed(?:ding)? this",
    r"your tweet location|information to your tweets|pic\.twitter|https?://|www\.",
    r"page you (?:requested|are looking for)|page (?:not found|url)|top of this page",
    r"donating their crawl data|added to the wayback machine",
)
_NO_COMMENT = (
    r"(?:not|n.t) (?:immediately )?(?:respond|return|available).{0,35}(?:comment|call|message)",
    r"could not (?:immediately )?be (?:immediately )?(?:reached|identified)|left a message",
)
_NOTICE = _any_of(
    rf"\b(?:{'|'.join([*_PLEAS, *_SMALL_PRINT, *_NO_COMMENT])})",
    r"©|\S@\w+\.\w| \| |责任编辑|版权所有|未经授权|^by (?:[^\s\d]+ ){1,3}[^\s\d.]+$",
    r"^\W*(?:read (?:more|also)|related|see also|also read|more|watch|warning|editor.s note) ?:",
    r"^\W*(?:(?:last )?updated|published|posted|source|tags) ?(?::|\d|(?:on|at) .{0,12}\d)",
)
_LABELS = (
    r"(?:story continues below|skip) advertisement|story highlights",
    r"continue reading the main story|subscribe now|text size\W+reset|share this (?:story|article)",
    rf"\( ?(?:{_PICTURE}|associated press)[^()]*\)|[^.]{{0,60}}/ ?getty images",
    rf"(?:update|breaking|exclusive) ?\d?:|(?:updated|published|posted):? {_MONTH} \d+, \d{{4}}",
    rf"{_DASH}|[►•■*]",
)
_OPENINGS = (
    # Whatever stands before an agency's mark is a place, a heading or a credit.
    re.compile(rf"(?i).{{0,200}}?\( ?{_AGENCY} ?\) ?{_DASH}"),
    re.compile(r"(?i)(?:[\w.,'’-]+ ){0,4}\( ?(?:ap|afp|reuters|cnn\w*) ?\) ?(?![,.])"),
    re.compile(rf"(?:[\w.,'’/-]+ ){{0,5}}\([^()]{{2,25}}\) ?{_DASH}"),
    re.compile(rf"{_PLACE}(?:, [A-Z]\w+\.? \d+)? ?{_DASH}"),
    re.compile(rf"(?=[A-Z]{{4}}){_PLACE} ?(?:\([^()]+\) (?=[A-Z])|(?<= )(?=(?:The|An?) ))"),
    re.compile(r"[A-Z]{4,}(?: [A-Z]+)?, [A-Z][a-z]{1,4}\. (?=[A-Z])"),
    re.compile(r'(?:[A-Z][\w.]+,? ){1,3}(?:[—–]|--) (?=[A-Z“"])(?!.*(?:[—–]|--))'),
    re.compile(f"(?i){'|'.join(_LABELS)}"),
    re.compile(r"By (?:(?:[A-Z][\w.'’-]+|and) ){2,7}(?=(?:The|An?|In|When|It) [a-z])"),
    re.compile(r"CLOSE (?=[A-Z][a-z])|Advertisement (?!for|of|in)"),
    re.compile(r"[^，。]{2,16}\d+日[电讯] ?(?:[（(][^）)]{2,20}[）)])?"),
)
_FOOTNOTE = re.compile(r"(?<=[.,!?”\"])(?:\[\d{1,3}\])+$|^(?:\[\d{1,3}\])+")
_CHATTY = re.compile(
    r"\b(?:I|i|[Ww]e|[Yy]our?|[Oo]ur|[Mm]y|me|(?<=[a-z]s )us|[Ll]et.s)\b(?!\.|-[A-Z])"
    r"|[?!]\W*$| [#@>]"
    r"|^(?:Please|Check|Think|Look|Imagine|Remember|Consider|Watch|See|Take|Don.t|For more|Here)\b"
)
_TRAILS_OFF = re.compile(r"(?:\.\.\.?|…)[\s\])]*$")
_SINGLE_OPEN, _SINGLE_CLOSE = re.compile(r"(?<!\w)['‘] ?\w"), re.compile(r"[.!?] ?['’]$")
_GARBLED = re.compile(
    r"\b([A-Z]\w+(?: [A-Z]\w+){1,2}) \1\b|[a-z] MORE\b"  # a link's text, run into the sentence
    r"|\(\d\d?\)\.$|[A-Z]\.COM\b"  # a paper's reference, a credit
    r"|\(\d+:\d\d\)|^(?:[A-Z]{3,}|[QA]): "  # a video's length, a speaker's label
    r"|\b(?:and|in|of|by) [,.](?!\w)"  # a gap where a link was
)
_SHOUTED = re.compile(r"(?:\b[A-Z']{2,},? ){4}[^a-z]*$")  # as a broadcast's subtitles are
_LOWER_START = re.compile(r"[a-z]+\b")


def select(
    paragraphs: Sequence[Passage], budget: int, query: str, salience: SalienceModel | None
) -> list[Passage]:
    body = [(sentence, p) for p in paragraphs for sentence in _body_of(p.text)]
    texts = body or [(p.text, p) for p in paragraphs]
    sentences = [Passage(text, p.document, p.paragraph, rules_version=1) for text, p in texts]
    hits, fitness = Hits(sentences), _soundness(sentences)
    if salience is not None and not query:
        hits.expect(salience.expectations(sentences))
        composer = Composer(sentences, hits, fitness=fitness, rules=RULES)
        return list(chain(*composer.compose(budget, is_lenient=True)))
    rank = centrality(sentences, query)
    weight = (rank / rank.max()) ** CENTRALITY
    is_asked = bool(query and (like := likeness(sentences, query)).any())
    if is_asked:
        weight *= OFF_QUERY + like / like.max()
    composer = Composer(sentences, hits.estimate(rank), weight, fitness, rules=RULES)
    return list(chain(*composer.compose(budget, from_the_top=not is_asked)))


def _body_of(paragraph: str) -> list[str]:
    text = _trimmed(paragraph)
    if count_words(text) <= LONGEST_CAPTION and _is_caption(text):
        return []
    sentences = map(_trimmed, whole_sentences(text, rules_version=1))
    return [s for s in sentences if s and not (_NOTICE.search(s.lower()) or _is_caption(s))]


def _is_caption(text: str) -> bool:
    lower = text.lower()
    return bool(_CREDIT.search(lower) or _DESCRIPTION.search(lower))


def _trimmed(text: str) -> str:
    """Without the dateline or label that it begins with, and without footnote marks at its ends."""
    for pattern in _OPENINGS:
        if found := pattern.match(text):
            text = text[found.end() :].lstrip()
    return _FOOTNOTE.sub("", text).strip()


def _soundness(sentences: Sequence[Passage]) -> Vector:
    """From 0, for a heading or a broken sentence, to 1. Notes and lists are taken as they are."""
    if not _is_prose(sentences):
        return np.ones(len(sentences))
    words = np.array([sentence.words for sentence in sentences])
    own_words = (s.analysis.quotations.replaced("", keep_open=True) for s in sentences)
    chatty = [bool(_CHATTY.search(text)) for text in own_words]
    whole = np.array([is_whole(sentence.text) for sentence in sentences])
    if sum(bool(s.analysis.inner_capitals) for s in sentences) > len(sentences) / 3:
        whole &= [not _LOWER_START.match(sentence.text) for sentence in sentences]
    shouted = np.array([bool(_SHOUTED.search(sentence.text[-80:])) for sentence in sentences])
    if shouted.mean() < 1 / 2:
        whole &= ~shouted
    penalty = CHATTY if is_reporting(sentences) else 1  # reviews and papers are written that way
    return whole * np.where(chatty, penalty, 1) * np.minimum(LONGEST / np.maximum(words, 1), 1) ** 2


def _is_prose(sentences: Sequence[Passage]) -> bool:
    return (
        sum(s.words if ends_sentence(s.analysis.quotations.text) else -s.words for s in sentences)
        > 0
    )


def is_whole(text: str) -> bool:
    is_cut = _TRAILS_OFF.search(text) or text[0] in ",.;:)]”"
    is_open = text.count("(") != text.count(")") or text[0] == "("
    is_open |= (
        bool(_SINGLE_CLOSE.search(text)) != bool(_SINGLE_OPEN.search(text)) and text[-1] in "'’"
    )
    return Analysis(text, 1).is_complete and not (is_cut or is_open or _GARBLED.search(text))
