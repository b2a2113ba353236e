from graphsum.data.grounding import grounded
from graphsum.text.specifics import Specifics

SOURCES = [
    "A storm broke the Lissom dyke on Monday night. Farmers moved 1,200 cattle to higher ground.",
    'The mayor said that repairs would "take two long weeks". Sign up for our letter here.',
]


def test_what_the_sources_bear_out_stays_in_its_own_words():
    reference = "The Lissom dyke broke in a storm. Farmers moved 1200 cattle."
    assert grounded(reference, SOURCES) == reference


def test_an_invented_figure_gives_way_to_the_sources_sentence():
    revised = grounded("The Lissom dyke broke in a storm. Farmers moved 3,000 cattle.", SOURCES)
    assert (
        revised == "The Lissom dyke broke in a storm. Farmers moved 1,200 cattle to higher ground."
    )


def test_a_false_credit_is_cut_and_what_nothing_resembles_is_dropped():
    reference = "A storm broke the dyke on Monday, the Courier reports. Insurers expect a dispute."
    assert grounded(reference, SOURCES) == "A storm broke the dyke on Monday."


def test_specifics_that_no_source_has_are_named():
    lacked = Specifics(SOURCES).lacked
    assert not list(lacked("Repairs in Lissom will “take 2 long weeks”, and I saw 1200 cattle."))
    assert list(lacked('Repairs in Tarn will "take long weeks", for 120 or six cattle.')) == [
        *[("name", "Tarn"), ("number", "120"), ("number", "six")],
        ("quotation", "take long weeks"),
    ]
