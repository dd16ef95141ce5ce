import html
import re
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.graph_server.tokenization import NEGATION, WORD, get_stems, normalize_phrase, tokenize_words

FRAGMENTS = st.sampled_from(
    [*"aZ9 _-.’éßİﬁ½²东がー\u0301\u00a0\ud800ЖΣ＿", "&amp;", "&eacute;", "plain ascii words here "]
)


@settings(max_examples=300)
@given(st.lists(FRAGMENTS).map("".join))
def test_tokenize_words_matches_regex_definition(text):
    normalized = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", html.unescape(text)))
    assert tokenize_words(text) == WORD.findall(normalized.casefold())


def test_overlong_character_reference_does_not_raise():
    assert tokenize_words("a &#" + "1" * 5000) == ["a", "1" * 5000]


def test_phrases_and_stems_ignore_case_and_accents():
    assert normalize_phrase("Malmö's Director") == " malmo s director "
    assert get_stems("Who directed it?") == get_stems("the Director") == {"direc"}


def test_negation_excludes_number_abbreviation():
    assert NEGATION.findall("No. 5 isn't here, nor notable, and failed to come.") == ["n't", "nor", "failed to"]
