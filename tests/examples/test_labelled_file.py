import re

import pytest

from text_classifier.labelled_file import FileError, Format, read

PLAIN = "text,label\n很好,good\n太差,bad\n"
EXPECTED = [("很好", "good"), ("太差", "bad")]
NUMBERED = {"header": False, "text": "1", "label": "2"}


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, Format(**options))

    return load


SAVED_AS = {
    "plain": PLAIN,
    "UTF-8 mark": PLAIN.encode("utf-8-sig"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.rstrip(),
    "Ctrl-Z": PLAIN + "\x1a",
    "semicolons": PLAIN.replace(",", ";"),
    "separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "all quoted": '"text";"label"\n"很好";"good"\n"太差";"bad"\n',
    "spaces and capitals": ' Text , LABEL\n很好 , "good"\n太差,bad\xa0\n',
    "title": "Reviews, 2024\n\n" + PLAIN,
    "empty rows and columns": ",,,\n,text,label,\n,很好,good,\n,,,\n\n,太差,bad,\n",
    "other columns": "label,id,text,note\ngood,1,很好\nbad,2,太差,seen\n",
    "joined files": "\ufefftext,label\n很好,good\n\ufefftext,label\n太差,bad\n",
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_ways_of_saving(load, name):
    assert load(SAVED_AS[name]) == EXPECTED


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PLAIN.encode("gbk"), {"encoding": "gbk"}),
        (PLAIN.encode("utf-8-sig"), {"encoding": "gbk"}),
        (PLAIN.encode("utf-16-le"), {"encoding": "utf-16-le"}),
        ("评论,类别\n很好,good\n太差,bad\n", {"text": "评论", "label": "类别"}),
        ("good\t很好\nbad\t太差\n", {"header": False, "text": "2", "label": "1"}),
        (PLAIN.replace(",", ":"), {"delimiter": ":"}),
    ],
)
def test_options(load, content, options):
    assert load(content, **options) == EXPECTED


def test_quoted_text_keeps_delimiters_quotes_and_line_breaks(load):
    content = 'text,label\r\n"a, ""b""\r\nc",x\r\n5" disk,y\r\n'
    assert load(content) == [('a, "b"\nc', "x"), ('5" disk', "y")]


def test_quotes_can_be_ordinary_characters(load):
    content = 'text\tlabel\n"Great" film\tx\n"dull\ty\n'
    assert load(content, quotes=False) == [('"Great" film', "x"), ('"dull', "y")]


def test_commas_in_texts_do_not_hide_the_tabs(load):
    assert load("a, b\tx\nc\ty\n", **NUMBERED) == [("a, b", "x"), ("c", "y")]


def test_text_may_be_long(load):
    assert len(load(PLAIN + "a" * 200_000 + ",bad")[-1].text) == 200_000


@pytest.mark.parametrize(
    ("content", "options", "place", "fix"),
    [
        (PLAIN.encode("gbk"), {}, "line 2 is not utf-8", "--encoding gbk"),
        ("text,label\n".encode("utf-16-le"), {}, "line 1 has a NUL", "--encoding utf-16-le"),
        (PLAIN, {"encoding": "ansi-ish"}, "ansi-ish", "not a known"),
        (b"PK\x03\x04", {}, "workbook", "save the sheet as CSV"),
        ("", {}, "the file is empty", "--text NAME"),
        ("review,stars\nfine,4\n", {}, "line 1 is 'review,stars'", "--text NAME --label NAME"),
        ("text,label,text\n", {}, "line 1 has two columns 'text'", "rename"),
        (PLAIN, {"label": "text"}, "--text and --label", "same column"),
        (PLAIN, {"header": False}, "--no-header", "--text 1 --label 2"),
        ("a\nb\n", NUMBERED, "line 1 is 'a', with no column 2", "--delimiter"),
        ("a, b;x\nc, d;y\n", NUMBERED, "line 1 splits at both", "--delimiter"),
        (PLAIN + '"two\nlines",bad\nwell, no,bad\n', {}, "line 6 has 3 columns", "put quotes"),
        (PLAIN + '"open,bad\nmore,good\n', {}, "line 4 has a quote", "--no-quotes"),
        (PLAIN + "fine,\n", {}, "line 4 has no label", "fill it in"),
        (PLAIN + ",good\n", {}, "line 4 has no text", "fill it in"),
        (PLAIN + "fine,Good\n", {}, "line 4 has the label 'Good', but line 2", "spell them alike"),
        (PLAIN + "fine,bad.\n", {}, "line 4 has the label 'bad.', but line 3", "spell them alike"),
        ("text,label\nfine,good\n", {}, "this file has 1", "two labels"),
    ],
)
def test_errors_name_the_place_and_the_fix(load, content, options, place, fix):
    with pytest.raises(FileError, match=re.escape(place)) as error:
        load(content, **options)
    assert fix in str(error.value)
