import itertools
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ATIS = ROOT.parent / "shared" / "data" / "atis"


def tag(*arguments):
    command = [sys.executable, "-m", "umiak", ROOT / "examples" / "tag_parts_of_speech.py"]
    return subprocess.run(
        [*command, *arguments], capture_output=True, text=True, timeout=600, check=False
    )


def accuracy(run, split):
    assert run.returncode == 0, run.stderr
    return float(re.search(rf"^{split} accuracy: (\d+\.\d\d)%", run.stdout, re.M)[1])


def write(path, sentences):
    """Each sentence is a text of word/TAG pairs."""
    with path.open("w") as file:
        for sentence in sentences:
            for position, pair in enumerate(sentence.split(), 1):
                word, part = pair.split("/")
                print(position, word, "_", part, *"______", sep="\t", file=file)
            print(file=file)
    return path


def ambiguous_sentences():
    words = ["book", "fly", "plan", "ship", "watch"]
    forms = ["we/PRON {}/VERB the/DET {}/NOUN", "the/DET {}/NOUN will/AUX not/PART {}/VERB"]
    return [form.format(*pair) for pair in itertools.permutations(words, 2) for form in forms]


def test_context_settles_words_that_are_both_noun_and_verb(tmp_path):
    sentences = ambiguous_sentences()
    training, dev = write(tmp_path / "a", sentences[8:]), write(tmp_path / "b", sentences[:4])
    test = write(tmp_path / "c", [*sentences[4:8], "we/PRON $/SYM"])  # training lacks that tag
    run = tag(training, test, "--dev", dev, "--epochs", "60")
    assert accuracy(run, "dev") == 100
    assert accuracy(run, "test") == 95
    assert f"{test}: 5 sentences, 20 words" in run.stdout


def test_a_bad_file_gets_one_line_and_no_traceback(tmp_path):
    path = write(tmp_path / "untagged", ["we/PRON fly/_"])
    run = tag(path, path)
    assert run.returncode == 1
    assert run.stderr == f"{path}: line 2 has no part of speech for 'fly' in its fourth field\n"


@pytest.mark.slow
@pytest.mark.skipif(not ATIS.is_dir(), reason="needs UD English-Atis in ../shared/data/atis")
def test_atis():
    train, dev, test = (ATIS / f"en_atis-ud-{split}.conllu" for split in ("train", "dev", "test"))
    assert accuracy(tag(train, test, "--dev", dev), "test") >= 98.3
