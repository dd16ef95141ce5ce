import pytest
from graphs import load_benchmark

from claimcut.graph_server import answer_key, rival_answers

classify_pair, count_classifications = map(
    load_benchmark("graph_pairs").get, ("classify_pair", "count_classifications")
)


def parse_pairs(text):
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    The mill employs 1,200 people. | THE MILL EMPLOYS 1200 PEOPLE
    Hence, they don’t agree! | They do not agree.
    The café opened on 3rd May 1950. | The cafe\u0301 opened on May 3, 1950.
    Prices rose 4.50 percent in the U.K. | Prices rose 4.5% in the UK.
    Москва стоит на реке. | москва стоит на реке
    工厂有３００人。 | 工厂有300人
    """),
)
def test_equal_claims_merge(a, b):
    assert classify_pair(a, b) == "merge"


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    Lind hired Roos. | Roos hired Lind.
    Sales rose in May. | Sales fell in May.
    The laser gives 5 mW. | The laser gives 5 MW.
    The line runs at 8 MBps. | The line runs at 8 Mbps.
    The vial holds CO. | The vial holds Co.
    P is small. | p is small.
    It has 10² cells. | It has 102 cells.
    It needs Python 3.10 today. | It needs Python 3.1 today.
    The change was -4. | The change was 4.
    There are 5! orders. | There are 5 orders.
    The pipe is 5" wide. | The pipe is 5 wide.
    They will re-sign. | They will resign.
    The dam is safe. | The dam is safe?
    Thus far nothing broke. | Far nothing broke.
    Die Maße stimmen. | Die Masse stimmen.
    वह दिन है। | वह दीन है।
    เขามา | เขาม้า
    猫が好き | 犬が好き
    👍 | 👎
    """),
)
def test_different_claims_do_not_merge(a, b):
    assert "merge" not in (classify_pair(a, b), classify_pair(b, a))


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    The pump works. | The pump doesn't work.
    Roos won the race. | Roos did not win the race.
    The ship has an anchor. | The ship has no anchor.
    The ship is afloat. | It is not true that the ship is afloat.
    Water boils at 100 °C. | Water boils at 90 °C.
    Lind died on 4 May 1950. | Lind died on 4 May 1951.
    The fare is $3. | The fare is $4.
    """),
)
def test_contradictions_are_found_in_either_order(a, b):
    assert classify_pair(a, b) == classify_pair(b, a) == "conflict"


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    He was born in 1950. | He was born in 1960.
    Lind may come. | Lind may not come.
    Guests who are members pay less. | Guests who are not members pay less.
    Tea with sugar is cheap. | Tea with no sugar is cheap.
    The rod is over 2 m long. | The rod is over 3 m long.
    The rod is 2 m or longer. | The rod is 3 m or longer.
    The ratio is 2.50. | The ratio is 2.5.
    Soldiers died in 1914. | Soldiers died in 1915.
    Room 4 is empty. | Room 5 is empty.
    """),
)
def test_claims_that_can_both_be_true_do_not_attack(a, b):
    assert "conflict" not in (classify_pair(a, b), classify_pair(b, a))


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    The Hague | hague
    "Red Harbor". | **red harbor**
    5 March 1921 | March 5th, 1921
    Seven | 7
    U.S. | US
    84,200 | 84200
    $1,730.50 | 1730.5
    1,730.50 dollars | 1730.50
    USD 1730.5 | 1,730.50 US dollars
    €1,730.50 | 1.730,50 Euro
    -$5.00 | -5
    $12.50 | 12.50
    $1.5m | 1,500,000 dollars
    2,500 g | 2500 grams
    500GB | 500 gigabytes
    twenty-one days | 21 days
    one hundred and five | 105
    One year | 1 yr
    """),
)
def test_spellings_of_one_answer_share_a_key(a, b):
    assert answer_key(a) == answer_key(b)
    assert not rival_answers(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    1.7 billion | 17 billion
    -1952 | 1952
    5 | 5 million
    yes | no
    guilty | not guilty
    York | New York
    C | C++
    A | B
    5 mW | 5 MW
    John Smith | Joan Smith
    $1,730.50 | €1,730.50
    5 euros | 5 dollars
    1.5 | 15
    C++ | C#
    3.10 | 3.1
    $5 | $5m
    5 kg | 5 g
    007 | 7
    15 days | 2 months and 15 days
    Ada Korvik | Ada Korvik and Bo Lind
    1871 | 1871 or 1874
    3, 4 | 4, 3
    安全 | 不安全
    杭州 | 杭州和上海
    爱尔兰 | 北爱尔兰
    印度 | 印度尼西亚
    三十 | 三十五
    """),
)
def test_rival_answers(a, b):
    assert answer_key(a) != answer_key(b)
    assert rival_answers(a, b)
    assert rival_answers(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    parse_pairs("""
    Oslo | Oslo, Norway
    York | York, North Yorkshire
    John Kennedy | John F. Kennedy
    1961 | 4 March 1961
    Malmö | Malmo
    5 | 5 euros
    杭州 | 杭州市
    杭州市 | 浙江省杭州市
    杭州 | 浙江省杭州市
    2.10 | $2.10
    5 million | about 5,000,000 people
    Sarajevo | Sarajevo, Bosnia and Herzegovina
    Peru, the Gambia, and Chad | Chad, Peru, Gambia
    """),
)
def test_more_detailed_answer_does_not_compete(a, b):
    assert not rival_answers(a, b)
    assert not rival_answers(b, a)


def test_paws_non_paraphrases_do_not_merge(shared_data):
    counts = count_classifications(shared_data / "claims" / "paws.tsv")["0"]
    assert counts.total() > 2000
    assert counts["merge"] <= 0.005 * counts.total()


def test_model_labelled_hard_pairs(shared_data):
    found = count_classifications(shared_data / "claims" / "claim_pairs.jsonl")
    merges, conflicts = found["merge"], found["conflict"]
    assert found["not_merge"]["merge"] == conflicts["merge"] == found["distinct"]["merge"] == 0
    assert found["distinct"]["conflict"] == merges["conflict"] == 0
    assert merges["merge"] >= merges.total() / 3 > 0
    assert merges["merge"] + merges["suggested"] >= 0.9 * merges.total()
    assert conflicts["conflict"] >= conflicts.total() / 2 > 0
