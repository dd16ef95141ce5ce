import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.graph_server import align_quote


@pytest.mark.parametrize(
    ("marked_text", "quote"),
    [
        ("Note. ¦The timeout is **30 seconds**¦ by default.", "the timeout is 30 seconds"),
        ("¦See [limits](no/limits(2).md) and [quotas][q].¦ Next.", "See limits and quotas."),
        ("¦The timeout is 30 seconds¦.", "The timeout is **30 seconds**"),
        ("¦She said “it isn’t\n  ready¦”.", "SHE SAID \"it isn't ready"),
        ("¦Marsh, Okafor and Lund voted against.¦", "Marsh, Okafor, and Lund voted against."),
        ("¦Ilse Brandt (geb. Moser) lebte in Ulm¦.", "Ilse Brandt lebte in Ulm"),
        ("Ada left. ¦Ada, a chemist from Oslo, founded Tessel¦.", "Ada ... founded Tessel"),
        ("Ada, a chemist, ¦founded Tessel¦ in 1990.", "[…] founded Tessel"),
        ("| ¦Plan | SSO |\n|---|---|\n| Solo | No |\n| Team | Yes¦ |", "Plan | SSO | ... | Team | Yes"),
        ("The dam is not safe. ¦The dam is now safe¦.", "The dam is ... safe"),
        ("¦Oslo[3] is cold¦.[4]", "Oslo is cold"),
        ("It takes 130 seconds, or ¦30 seconds¦ if cached.", "30 seconds"),
        ("¦公司 于1999年，在杭州成立¦。", "公司于 1999 年在杭州成立"),
        ("> ¦The ﬁrst line\n> and 500 GB¦", "the first line and 500gb"),
    ],
)
def test_inexact_quote_aligns_to_source_span(marked_text, quote):
    before, expected, after = marked_text.split("¦")
    assert align_quote(before + expected + after, quote) == (len(before), len(before + expected))


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("**Ada Korvik** founded Tessel.", "Ida Korvik founded Tessel."),
        ("Lind hired Roos.", "Roos hired Lind."),
        ("It weighs 1.5 kg.", "It weighs 15 kg."),
        ("It weighs 1.5 kg.", "It weighs 1"),
        ("It takes 130 seconds.", "30 seconds"),
        ("The low was -5 degrees.", "The low was 5 degrees."),
        ("It costs €5.", "It costs $5."),
        ("Keep x < 5.", "Keep x > 5."),
        ("Keep x != 5.", "Keep x = 5."),
        ("Use a[0] here.", "Use a[1] here."),
        ("The laser gives 5 mW.", "The laser gives 5 MW."),
        ("It is written in C++.", "It is written in C"),
        ("The dam is **not** safe.", "The dam is safe."),
        ("The dam is safe.", "The dam is not safe."),
        ("The dam is not safe.", "The dam is ... safe."),
        ("The dam is (not) safe.", "The dam is safe."),
        ("The dam is unsafe.", "safe"),
        ("Guests can't enter.", "Guests can"),
        ("Der Damm ist nicht sicher.", "Der Damm ist … sicher."),
        ("大坝不安全。", "大坝……安全"),
        ("Ada (born 1950) won (twice) in Oslo.", "Ada (born 1960) won in Oslo."),
        ("Ada left. " + "It rained. " * 300 + "Bo won.", "Ada ... won"),
        ("वह दिन है", "वह दीन है"),
        ("Tin bends.", "..."),
        ("Tin bends.", ""),
    ],
)
def test_different_name_number_or_negation_does_not_align(text, quote):
    assert align_quote(text, quote) is None


@given(st.permutations(["Ada", "sold", "12", "3.5", "ships", "to", "Bo", "not"]), st.randoms(use_true_random=True))
def test_any_markup_aligns_and_any_dropped_word_does_not(words, rng):
    styles = ["{}", "**{}**", "_{}_", "`{}`", "[{}](a.md)"]
    text = "".join(rng.choice(styles).format(word) + rng.choice([" ", "\n", ", "]) for word in words).rstrip(", \n")
    assert align_quote(f"Start. {text} end.", " ".join(words).upper()) == (7, 7 + len(text))
    del words[rng.randrange(1, len(words) - 1)]
    assert align_quote(text, " ".join(words)) is None
