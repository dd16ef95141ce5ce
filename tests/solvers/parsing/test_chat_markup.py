import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcut.solvers.parsing.chat_markup import escape_chat_markup

TOKENS = (
    "<|im_start|> <|eot_id|> <s> </s> <think> </think> <start_of_turn> <eos> [INST] [/INST] [SYSTEM_PROMPT] [THINK] "
    "<|turn> <turn|> <|channel> <channel|> <｜User｜> <｜end▁of▁sentence｜> <<SYS>> [|system|] <seed:bos> [gMASK] "
    "<extra_id_1> <tool_response> ]~b] [e~[ ◁think▷"
).split()


@given(st.lists(st.sampled_from([*TOKENS, *"<>|[]/ \n", "word"]), max_size=8).map("".join))
def test_escaped_text_has_no_control_token_and_differs_only_in_whitespace(text):
    escaped = escape_chat_markup(text)
    assert not any(token in escaped for token in [*TOKENS, "\n"])
    assert escaped.replace(" ", "") == "".join(text.split())


@pytest.mark.parametrize("text", ["a < b | c > d", "<b>bold</b> [1] [NOTE] <first_name>", "analysisOf finalCut"])
def test_ordinary_text_is_unchanged(text):
    assert escape_chat_markup(text) == text
