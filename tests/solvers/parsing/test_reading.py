import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from inspect_ai.model import ContentReasoning, ContentText, ModelOutput

from claimcut.solvers.parsing import Answer, Reply, is_abstention, read_answer, read_object, read_output
from claimcut.solvers.parsing.reading import MAX_REPLY_CHARACTERS


def parse_answer(content, **options):
    return read_answer(read_output(ModelOutput.from_content("model", content, **options)))


OSLO = [
    "Oslo",
    "  Oslo.\n",
    '"Oslo"',
    "**Oslo**.",
    "`Oslo`",
    "- Oslo",
    "Oslo<|im_end|>",
    '{"answer": "Oslo"}',
    '{"Answer": "Oslo."}',
    '{"reason": "not {Bergen}; the answer is in passage 2", "final_answer": "Oslo"}',
    '{"result": {"answer": "Oslo"}}',
    '[{"answer": "Oslo"}]',
    '{"answer": ["Oslo"]}',
    "{answer: Oslo}",
    "{answer: Oslo, confidence: 0.9}",
    "{“answer”: “Oslo”}",
    '{"answer": "Oslo"',
    '{\n  // the capital\n  "answer": "Oslo"\n}',
    '"answer": "Oslo"',
    "Sure! Here it is: {'answer': 'Oslo',}",
    "Sure! Here it is: Oslo",
    "Certainly!\n\nHere is the city:\nOslo",
    '```json\n{"answer": "Oslo"}\n```\nLet me know if that\'s all.',
    "```\nOslo\n```",
    'The set {a, b} is beside the point. {"answer": "Oslo"}',
    'The format is {"answer": "..."}, so: {"answer": "Oslo"}',
    '{"answer": "Oslo"}\nThe answer is based on the second passage.',
    '{"answer": "Oslo"}\n{"note": "done"}',
    '{"answer": "Bergen"}\nWait, no.\nFinal answer: Oslo',
    "**Answer:** Oslo",
    "**Answer**: Oslo",
    "**Answer: Oslo**",
    "### Final Answer:\n\nOslo",
    "## Answer\nOslo",
    "ANSWER: Oslo\nThe answer is supported by passage 1.",
    "Answer: Oslo. It is named in the second passage.",
    "Bergen is larger in area. Answer: Oslo",
    "The answer is Oslo.",
    "The answer is: **Oslo**",
    "So the answer to your question is Oslo, because she was born there.",
    "The passages do not state it outright, but the answer is Oslo.",
    "She was born in **Oslo**, as the second passage says.",
    "<answer>Oslo</answer>",
    r"The final answer is $\boxed{\text{Oslo}}$.",
    "Oslo\n\nExplanation: the second passage says that she was born there.",
    "The mill was built by Ada Roe, who was born in Norway's capital.\n\nOslo",
    '<think>{"answer":"Bergen"} no</think>{"answer":"Oslo"}',
    '{"answer":"Bergen"} no</think>{"answer":"Oslo"}',
    "Answer: Bergen? No.\n</think>\n\nOslo",
    "<think>a</think><think>Answer: Bergen</think>Oslo",
    "<THINKING>Answer: Bergen</THINKING> Oslo",
    "[THINK]Answer: Bergen[/THINK]Oslo",
    "<|channel|>analysis<|message|>Bergen?<|end|><|start|>assistant<|channel|>final<|message|>Oslo<|return|>",
    '<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final json<|message|>{"answer": "Oslo"}',
    '<|channel|>final <|constrain|>json<|message|>{"answer": "Oslo"}<|return|>',
    "analysisThe first passage gives the birthplace.assistantfinalOslo",
    'analysisTry {"answer": "Bergen"}.assistantfinal json{"answer": "Oslo"}',
    '<|channel>thought\nTry {"answer": "Bergen"} first. No.<channel|>Oslo<turn|>',
    "<|START_THINKING|>Answer: Bergen<|END_THINKING|><|START_RESPONSE|>Oslo<|END_RESPONSE|>",
    "<think>Bergen?</think><response>Oslo</response>",
    "The answer is <|begin_of_box|>Oslo<|end_of_box|>.",
    "<|start_header_id|>assistant<|end_header_id|>\n\nOslo<|eot_id|>",
    "<start_of_turn>model\nOslo<end_of_turn>\n<eos><pad><pad>",
    "Oslo<｜end▁of▁sentence｜>",
    "Oslo[|endofturn|]",
    "Oslo</s>[INST] And Bergen? [/INST] Answer: Bergen",
    '{"answer": "Oslo<eos>"}',
    '{"answer": "Oslo"<|im_end|>',
    'Oslo<|im_end|>\n<|im_start|>user\nAgain?<|im_end|>\n<|im_start|>assistant\n<think></think>{"answer": "Bergen"}',
]


@pytest.mark.parametrize("text", OSLO)
def test_answer_is_extracted_from_each_format(text):
    assert parse_answer(text) == Answer("Oslo")


VERBATIM_ANSWERS = (
    "2.50|007|1,000|1e3|-4|U.S.|Washington, D.C.|Sammy Davis Jr.|No, No, Nanette|Yes, Minister|No. 5|No Doubt"
    "|no-hitter|Unknown Pleasures|NA|Na|None|none|None but the Brave|I Don't Know How She Does It|No Way Out|not guilty"
    "|an unknown assailant|Not Without My Daughter|M*A*S*H|C++|'Til Tuesday|Dr. No|St. Louis"
    "|Mamma Mia! Here We Go Again"
    '|The Answer|Star Wars: A New Hope|"Weird Al" Yankovic|Tromsø|東京|5 ft 11"|Sure Thing|OK Computer|True Grit'
).split("|")


@pytest.mark.parametrize("answer", VERBATIM_ANSWERS)
def test_answer_is_verbatim(answer):
    for text in (answer, f"Answer: {answer}", json.dumps({"answer": answer})):
        assert parse_answer(text) == Answer(answer), text


@pytest.mark.parametrize("number", ["2.50", "007", "1,000", "1e3", "1984", "-0.10", "12 km"])
def test_unquoted_number_is_verbatim(number):
    for text in (f'{{"answer": {number}}}', f'{{"answer":{number},"sure":1}}', f"{{'answer': {number},\n}}"):
        assert parse_answer(text) == Answer(number), text


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ('{"answer": true}', "yes"),
        ("{'answer': False}", "no"),
        ("Yes.", "yes"),
        ("NO", "no"),
        ("Yes, both are American.", "yes"),
        ("Yes they are", "yes"),
        ("**No** - Oslo is larger.", "no"),
        ("No. The passages do not mention a second film.", "no"),
        ('{"answer": "No, Roe was an engineer"}', "no"),
    ],
)
def test_verdict_is_yes_or_no(text, verdict):
    assert parse_answer(text) == Answer(verdict)


ABSTENTIONS = (
    "null|None given|N/A|Unknown|UNKNOWN.|[unanswerable]|not_determinable|Not stated|Not Mentioned|No answer|No idea"
    "|I don't know.|I don’t know who built it|I do not have that information|I'm not sure.|I have no way of knowing"
    "|Not enough information|Insufficient data|There is not enough information to answer this question."
    "|There's no mention of her birthplace.|Cannot be determined|It can't be inferred from the passages"
    "|Unable to determine|It is impossible to tell from the text.|The passages do not say.|They do not say"
    "|The provided documents don't contain this information.|The text never names the builder."
    "|None of the passages mention it.|Neither document gives a date.|Not found in the provided context"
    "|Her birthplace is not explicitly mentioned in the passages.|The builder is unknown.|The answer is not given."
    "|I'm sorry, but I cannot answer that.|Unfortunately, I couldn't find it.|It is unclear who built the mill."
    "|Based on the given passages, this cannot be answered.|Unknown (the passages do not say)|not in the documents"
    "|I don't know what the answer is here.|No information is provided about the mill."
).split("|")


@pytest.mark.parametrize("text", ABSTENTIONS)
def test_abstentions(text):
    assert is_abstention(text)
    for form in (text, f"Answer: {text}", json.dumps({"answer": text})):
        assert parse_answer(form) == Answer(abstained=True), form


@pytest.mark.parametrize("text", ['{"answer": null}', "{'answer': None}", "```json\nnull\n```", '{"answer": []}'])
def test_null_abstains(text):
    assert parse_answer(text) == Answer(abstained=True)


@pytest.mark.parametrize("text", ["Oslo (the passages do not say when)", "Oslo, although I cannot confirm it"])
def test_hedged_answer_is_not_abstention(text):
    assert not is_abstention(text)


@pytest.mark.parametrize(
    ("text", "stop_reason", "failure"),
    [
        ('<think>{"answer": "Bergen"} or', "stop", "truncated"),
        ('{"answer": "Os', "max_tokens", "truncated"),
        ('{"answer": "Os', "stop", "truncated"),
        ("{'answer': 'Os", "unknown", "truncated"),
        ('{"answer": 19', "unknown", "truncated"),
        ('Perhaps {"answer": "Bergen"}', "max_tokens", "truncated"),
        ("", "max_tokens", "truncated"),
        ("analysisThe answer is Bergen", "stop", "truncated"),
        ('<|channel>thought\n{"answer": "Bergen"}', "stop", "truncated"),
        ("<eos>", "stop", "unreadable"),
        ("", "stop", "unreadable"),
        ('<think>{"answer": "Bergen"}</think>', "stop", "unreadable"),
        ('{"answer": ""}', "stop", "unreadable"),
        ('{"error": "busy"}', "stop", "unreadable"),
        ("{}", "stop", "unreadable"),
        ('{"properties": {"answer": {"type": "string"}}}', "stop", "unreadable"),
        ("The mill was built by Ada Roe.\nShe lived in several different towns.", "stop", "unreadable"),
        ("The maximum context length is 4096.", "model_length", "overflow"),
        ("I cannot help with that.", "content_filter", "failed"),
    ],
)
def test_failure_is_neither_an_answer_nor_an_abstention(text, stop_reason, failure):
    assert parse_answer(text, stop_reason=stop_reason) == Answer(failure=failure)


@pytest.mark.parametrize(
    ("reasoning", "field", "expected"),
    [
        ('{"answer": "Oslo"}', "reasoning_content", Answer("Oslo")),
        ("Oslo", "reasoning", Answer("Oslo")),
        ("Bergen, perhaps?\nNo. The answer is Oslo.", "reasoning_content", Answer("Oslo")),
        ('Perhaps {"answer": "Bergen"}, but let me look again.', "reasoning_content", Answer(failure="unreadable")),
        ('{"answer": "Bergen"}', "think", Answer(failure="unreadable")),
    ],
)
def test_reasoning_counts_only_when_it_is_the_finished_reply(reasoning, field, expected):
    assert parse_answer([ContentReasoning(reasoning=reasoning, internal=field), ContentText(text="")]) == expected


def test_list_answer_is_joined():
    assert parse_answer('{"answer": ["Oslo", " Bergen", null, 3]}') == Answer("Oslo, Bergen, 3")


def test_quoted_think_tag_is_text():
    assert parse_answer('{"quote": "it writes </think> and <think>", "answer": "Oslo"}') == Answer("Oslo")


def test_read_object_takes_the_last_version_of_the_longest():
    text = 'Draft: {"nodes": [1, 2, 3]}. Better: ```json\n{\'nodes\': ["it\'s }"],}\n``` as in {"a": 1}.'
    assert read_object(Reply(text)) == {"nodes": ["it's }"]}
    assert read_object(Reply("no {object} here")) is None


def test_limits():
    assert read_object(Reply("{answer: " + "(" * 5000 + "Oslo}")) is None
    assert parse_answer("<think>" + "x " * MAX_REPLY_CHARACTERS + "</think>Oslo") == Answer("Oslo")
    assert parse_answer("Answer: Oslo\n" + "x" * MAX_REPLY_CHARACTERS) == Answer(failure="unreadable")
    assert parse_answer('{"a":' * 5000 + '{"answer": "Oslo"}' + "}" * 5000) == Answer(failure="unreadable")


NAMES = st.from_regex(r"[A-ZÅØ][a-zé]{2,9}( [A-Z][a-z]{1,9}| of [A-Z][a-z]{1,9}| [0-9]{1,4}){0,2}", fullmatch=True)
NOISE = st.lists(
    st.sampled_from([*"{}[]\"':,\\\n *.`", "answer", "<think>", "</think>", "null", "no", "7"]), max_size=12
).map("".join)


@given(NAMES, st.sampled_from(OSLO), NOISE)
def test_answer_is_extracted_after_arbitrary_thinking(name, wrapping, thinking):
    assume(not is_abstention(name) and name not in ("Yes", "Answer"))
    assert parse_answer(f"<think>{thinking}</think>" + wrapping.replace("Oslo", name)) == Answer(name)


@given(NOISE | st.text())
def test_any_text_gives_exactly_one_outcome(text):
    answer = parse_answer(text)
    assert bool(answer.text) + answer.abstained + bool(answer.failure) == 1
    assert isinstance(read_object(Reply(text)), dict | None)


JSON = st.recursive(
    st.none() | st.integers() | NOISE, lambda inner: st.lists(inner) | st.dictionaries(NOISE, inner), max_leaves=4
)


@given(st.dictionaries(NOISE, JSON, min_size=1, max_size=2), st.sampled_from([None, 2]))
def test_valid_object_in_prose_round_trips(value, indent):
    assert read_object(Reply(f"Here's one:\n```json\n{json.dumps(value, indent=indent)}\n```\nThat's it.")) == value


@given(NAMES, st.data())
def test_truncated_json_is_a_failure(name, data):
    whole = json.dumps({"answer": name}, ensure_ascii=False)
    assert parse_answer(whole[: data.draw(st.integers(1, len(whole) - 3))]).failure
