import re

import numpy as np

from graphsum import Cluster
from graphsum.summarizer.display.drawing import (
    MOST_LINKS,
    MOST_MARKS,
    MOST_ROWS,
    Drawing,
    drawings_of,
)
from graphsum.summarizer.display.links import Link
from graphsum.summarizer.summary import Sentence, Source, SourceDocument, Summary


def citing(place, documents, paragraphs):
    texts = tuple(f"The storm flooded street{number}." for number in range(paragraphs))
    sentence = Sentence("It rained.", (Source(*place),))
    return Summary("0", (sentence,), (SourceDocument("a", texts, 9, 9),) * documents)


def test_each_story_has_its_drawing_and_strays_come_last(two_stories):
    flood, comet, strays = drawings_of(Cluster("0", ()), two_stories, "similarity")
    assert (flood.heading, flood.rows) == ("Flood", {0: [0, 1], 3: [0, 1]})
    assert [link[:2] for link in flood.links] == [((0, 0), (3, 1))]
    assert (comet.rows, strays.rows) == ({1: [0]}, {2: [0]})


def test_two_hundred_documents_are_cut_down_around_what_is_cited():
    [drawing] = drawings_of(Cluster("0", ()), citing((150, 70), 200, 80), "similarity")
    assert (len(drawing.rows), drawing.documents_left_out) == (MOST_ROWS, 200 - MOST_ROWS)
    assert (drawing.columns, len(drawing.links)) == (MOST_MARKS, MOST_LINKS)
    assert 70 in drawing.rows[150]


def test_a_cited_paragraphs_link_comes_before_stronger_ones_and_leaves_its_document():
    graph = np.eye(6)
    graph[0, 3], graph[2, 4], graph[2, 1] = 0.9, 0.25, 1
    [drawing] = drawings_of(Cluster("0", (), graph=graph), citing((0, 2), 2, 3), "custom")
    assert drawing.links == [Link((0, 2), (1, 1), 0.25), Link((0, 0), (1, 0), 0.9)]


def test_a_link_passes_between_the_marks_of_a_row_that_it_crosses():
    link = Link((0, 1), (9, 1), 1)
    drawing = Drawing("", {0: [0, 1], 5: [0, 1], 9: [0, 1]}, set(), [link], 0)
    points = re.findall(r"([\d.]+) ([\d.]+)(?=C|$)", drawing.path(link))
    assert points == [("1.5", "0.5"), ("2", "1.5"), ("1.5", "2.5")]
