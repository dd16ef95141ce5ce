"""Whether the rules for English apply to a question, and its content terms in other languages."""

import re
from collections.abc import Sequence

from claimcut.graph_server.tokenization import FUNCTION_WORDS, get_stems, tokenize_words
from claimcut.solvers.passages import Passage

# German, French, Spanish, Italian, Portuguese, Dutch and Chinese, nearly without words that English has too.
NON_ENGLISH_FUNCTION_WORDS = frozenset(
    tokenize_words(
        "der die das dem den des ein eine einem einen einer eines ist sind waren wird wurde wurden werden hat haben "
        "wer wen wem wie wo wann warum welche welcher welches welchem welchen viele von vom mit fur auf aus bei nach "
        "zu zum zur im um und oder als sich es sie uber nicht dass gibt "
        "hatte wozu wohin woher womit wodurch wofur worauf woran worin wessen weshalb wieso viel sein sei seine "
        "seiner ihr ihre ihrer er hatten kann konnen muss mussen soll diese dieser dieses denen deren dessen bis "
        "seit durch gegen ohne unter vor zwischen wahrend nachdem wenn auch noch nur heisst "
        "le les un une du est sont ete qui que quel quelle quels quand combien dans pour avec sur et ou au aux "
        "el los las una fue cual quien cuando donde cuantos por para en del il gli che chi quale quanti di della "
        "qual quem onde foi uma het een wat welke waar wanneer hoeveel werd "
        "的是了在有和与被为个些么什谁哪何多少几时候吗呢"
    )
)
SHARED_FUNCTION_WORDS = frozenset("a also an as do has her in is of on s was we will".split())
"""English function words that are also frequent in one of those languages. Each counts half."""
SAMPLE_PASSAGE_COUNT, SAMPLE_CHARACTER_COUNT = 5, 300
_NON_ASCII_LETTER = re.compile(r"[^\W\x00-\x7f]")


def is_english(text: str, passages: Sequence[Passage] = ()) -> bool:
    """Return whether English function words outnumber those of other languages and words with non-ASCII letters.

    Names do not count. The start of `passages` decides a tie, and a text such as "Was verursacht Rost?".
    """
    first, *others = text.split() or [""]
    without_names = [first, *(word for word in others if not word.istitle())]
    words = tokenize_words(" ".join(without_names))
    other_count = sum(word in NON_ENGLISH_FUNCTION_WORDS for word in words)
    other_count += sum(word.islower() and bool(_NON_ASCII_LETTER.search(word)) for word in without_names)
    shared_count = sum(word in SHARED_FUNCTION_WORDS for word in words)
    english_count = sum(word in FUNCTION_WORDS for word in words) - shared_count
    english_lead = english_count + shared_count / 2 - other_count
    if not english_lead or not (english_count or other_count):
        sample = " ".join(passage.text[:SAMPLE_CHARACTER_COUNT] for passage in passages[:SAMPLE_PASSAGE_COUNT])
        return not sample or is_english(sample)
    return english_lead > 0


def get_question_stems(question: str) -> set[str]:
    if is_english(question):
        return get_stems(question)
    return get_stems(" ".join(word for word in tokenize_words(question) if word not in NON_ENGLISH_FUNCTION_WORDS))
