"""What a build takes over from the previous one."""

import pytest

import hanvec
from hanvec.synonyms.settings import ThesaurusSettings
from hanvec.synonyms.update import keep_previous_min_count

from helpers.alias_text import generate_alias_sentences
from helpers.reviews import save_verdict
from helpers.term_text import generate_term_lines


@pytest.fixture
def output(tmp_path):
    """A thesaurus in which 伊曲康唑 is a discovered term."""
    thesaurus = hanvec.thesaurus(generate_term_lines(), tmp_path / "thesaurus", method="lin")
    term_ids = thesaurus.artifact.arrays["term_entry_ids"]
    assert "伊曲康唑" in [thesaurus.entries[entry_id] for entry_id in term_ids]
    return tmp_path / "thesaurus"


def test_rejected_terms_stay_out_of_the_next_build(output):
    for term in ("溃疡性结肠炎", "iPhone XS", "医生"):
        save_verdict(output, term, None, "reject")
    prepared = hanvec.prepare(generate_term_lines())
    for corpus in (prepared, generate_term_lines()):
        thesaurus = hanvec.thesaurus(corpus, output, method="lin")
        assert not {"溃疡性结肠炎", "iPhone_XS", "医生", "医"} & set(thesaurus)
        assert "伊曲康唑" in thesaurus
    assert thesaurus.counts[thesaurus.entries.index("结肠炎")] > 20


def test_accepted_term_stays_whole_although_it_is_no_longer_discovered(output):
    save_verdict(output, "溃疡性结肠炎", None, "accept")
    thesaurus = hanvec.thesaurus(generate_term_lines(), output, method="lin", discover_terms=False)
    assert "溃疡性结肠炎" in thesaurus
    assert "iPhone_XS" not in thesaurus


def test_rebuild_takes_over_the_previous_export_and_a_close_min_count(tmp_path):
    options = {"threads": 1, "output": tmp_path / "thesaurus"}
    assert not hanvec.thesaurus(generate_alias_sentences(), min_count=4, **options).previous_pairs
    rebuilt = hanvec.thesaurus(generate_alias_sentences(), **options)
    assert {("瘀血", "淤血"), ("淤血", "瘀血")} <= rebuilt.previous_pairs
    assert rebuilt.entry_min_count == 4
    assert keep_previous_min_count(ThesaurusSettings(min_count=20), rebuilt).min_count == 20
