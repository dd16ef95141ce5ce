import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimcut.graph_server import sentence_spans

TEXTS = st.lists(
    st.sampled_from([*"ab A.!\n\n\t\r\u00a0\x1c’'1-。东|>#", "```", "~~~", "    ", "1. "]), max_size=40
).map("".join)


@pytest.mark.parametrize(
    "marked",
    [
        "J. R. R. Lind wrote it. ¦Dr. Roos read it.",
        "She lives in St. Louis. ¦He lives on Main St. ¦The rent is low.",
        "Lind Jr. was born there. ¦So was Lind Sr. ¦He left.",
        "Symphony No. 5 is short. ¦The answer was no. ¦Nobody asked.",
        "The U.S. Navy left the U.S. ¦It came back.",
        "It weighs 3.5 kg. ¦It is 2 m. ¦Prices rose in 1990. ¦1991 was calm.",
        'He said "Stop." ¦Then he left! ¦Why? ¦"Who?" she asked.',
        "Lind (b. 1950) won, e.g. Oslo vs. Bergen.[3] ¦Roos lost.",
        "東京は首都です。¦大阪は違います！¦「本当？」¦はい",
        "# Title\n¦A line that is long enough to have been wrapped by an editor at\nOslo station.\n\n¦new paragraph",
        "Steps:\n¦- one\n¦- two\n¦1. First step\n¦2. Second step",
        "a hard break  \n¦goes on\r\n\r\n¦Name: Lind\r\n¦Born: 1950",
        "Prices:\n¦| Plan | Notes |\n¦|---|---|\n¦| Team | Stable. Paid monthly. |\n¦It ends. ¦So does this.",
        "Plan | Notes\n¦--- | ---\n¦team | Stable. Paid monthly\n¦solo | free",
        "plan\tseats\n¦team\t20\n¦solo\t1",
        "- first item that is wrapped\n  onto a second line\n¦- second item. ¦It has two sentences\n¦• third",
        "You must bring:\n¦(a) a passport\n¦(b) a ticket",
        "Run:\n¦```sh\n¦cd app. Now\n¦make all\n\n¦# done\n¦```\n¦The build is\nquick.",
        "````\n¦```\n¦a\n¦b\n¦```\n¦````\n¦joined\nline",
        "Run:\n\n    ¦apt update\n    ¦apt install git\n\n    ¦An indented paragraph is\n    still prose.",
        "Title\n¦~~~~~\n¦One sentence on\ntwo lines.\n\n¦Next\n¦~~~~\n¦End.",
        "The old mill was bought by Ada\nKorvik, who later sold it to the\nTessel family.",
        "Overview\n¦Korvik bought the old mill in the year after the flood.",
        "The number of members that the club had in its first year was\n45. ¦It then grew.",
        "Am 3. Oktober 1990 kam z. B. Dr. Lind. ¦Im 19. Jahrhundert gab es u. a. Kohle bzw. Eisen.",
        "Es waren 12. ¦Niemand kam.",
        "Ilse Brandt (geb. Moser) zahlte ca. 5 Mio. Euro für Nr. 7. ¦Sie sagte: „Genug.“ ¦Dann kam der 2. Weltkrieg.",
        "Die Brandt Werke wurden nach langen Verhandlungen am\n3. Mai 1962 gegründet.",
        "公司简介\n¦该公司于一九九九年在浙江省杭州市成立，目前拥有\n三千名员工。¦增长了3.5%！¦是吗?¦是的。",
        "要求：\n¦一、带护照\n¦二、带车票",
    ],
)
def test_sentences(marked):
    text = marked.replace("¦", "")
    assert [text[start:end] for start, end in sentence_spans(text)] == [part.strip() for part in marked.split("¦")]


@settings(max_examples=300)
@given(TEXTS)
def test_sentence_spans_partition_non_whitespace(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
