import pytest

import treebank
from treebank import Sentence


def row(position, word, tag):
    return "\t".join([position, word, "_", tag, *"______"])


LINES = [
    "# text = Vámonos a New York",
    row("1-2", "Vámonos", "_"),
    row("1", "Vamos", "VERB"),
    row("2", "nos", "PRON"),
    row("2.1", "ir", "VERB"),
    row("3", "New York", "PROPN"),
    "",
    "# sent_id = 2",
    row("1", "#", "SYM"),
    row("2", "café", "NOUN"),
]
TEXT = "\n".join(LINES) + "\n\n"
SENTENCES = [
    Sentence(["Vamos", "nos", "New York"], ["VERB", "PRON", "PROPN"]),
    Sentence(["#", "café"], ["SYM", "NOUN"]),
]


def read(tmp_path, content):
    path = tmp_path / "sample.conllu"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return treebank.read(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n\n", "\n \t\n\n"),
        TEXT.replace("é", "e\u0301"),
        TEXT.replace("# sent_id", "\ufeff# sent_id"),  # where two files were joined
        TEXT.replace("Vámonos a", "Vámonos\u2028a"),
    ],
    ids=["plain", "no last newline", "bom", "crlf", "blanks", "nfd", "joined", "separator"],
)
def test_forms_of_one_file(tmp_path, content):
    assert read(tmp_path, content) == SENTENCES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n\n", "it has no sentences"),
        (TEXT.encode("cp1252"), "line 1 is not UTF-8"),
        (TEXT.encode("utf-16"), "line 1 is not UTF-8"),
        (TEXT.replace("\t", " "), "line 2 needs 10 fields with tabs between them, but has 1"),
        (TEXT[:-6], "line 10 needs 10 fields with tabs between them, but has 8"),
        (TEXT.replace("\n\n", "\n"), "line 8 has the ID '1' where 4 should be; put an empty line"),
        (TEXT.replace("3\tNew", "x\tNew"), "line 6 has the ID 'x' where 3 should be$"),
        (TEXT.replace("\tnos", "\t"), "line 4 has no word"),
        (TEXT.replace("PRON", "_"), "line 4 has no part of speech for 'nos'"),
    ],
    ids=["empty", "cp1252", "utf-16", "spaces", "cut short", "run on", "id", "word", "tag"],
)
def test_errors_name_the_line(tmp_path, content, message):
    with pytest.raises(treebank.FileError, match=message):
        read(tmp_path, content)
