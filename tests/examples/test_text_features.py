from text_classifier import Example, cldr
from text_classifier.features import BUCKETS, ngram_ids, normalize, split


def test_ngram_ids_are_stable():
    ids = ngram_ids("A")
    assert len(ids) == 6  # of " a ": three characters, two pairs and a triple
    assert ids[1] == 0xE8B7BE43 % BUCKETS  # the CRC-32 of "a"


def test_case_spacing_and_composition_do_not_matter():
    assert ngram_ids(" CAFE\u0301  noir") == ngram_ids("café noir")


def test_copies_of_a_text_stay_on_one_side():
    examples = [Example(f"{word} {n}", "x") for word in ("text", "TEXT ") for n in range(50)]
    training, held_out = split(examples, seed=0)
    assert (len(training), len(held_out)) == (90, 10)
    assert len({example.text.split()[1] for example in held_out}) == 5


def test_cldr_split_is_disjoint_and_covers_every_language():
    training, held_out = split(cldr.load(), seed=0)
    assert Example("Deutschland", "German") in training + held_out
    assert len({example.label for example in held_out}) == 20
    assert {normalize(text) for text, _ in training}.isdisjoint(normalize(t) for t, _ in held_out)
