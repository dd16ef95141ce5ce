from claimcut.local.chat_template import ChatTemplate
from claimcut.local.model_families import ThinkingFormat, find_family

MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
TURNS = "{% for message in messages %}{% generation %}[{{ message.content }}]{% endgeneration %}{% endfor %}"


def test_prompt_does_not_contain_the_current_date():
    template = ChatTemplate("{{ bos_token }}{{ strftime_now('%Y-%m-%d') }}" + TURNS, "<s>", "", ThinkingFormat())
    assert template.render_prompt(MESSAGES) == "<s>2025-07-01[Be brief.][Hi]"
    assert not template.supports_thinking


def test_thinking_block_that_a_template_always_opens_is_closed_by_default():
    template = ChatTemplate(TURNS + "<think>", "", "", ThinkingFormat())
    assert template.render_prompt(MESSAGES) == "[Be brief.][Hi]<think></think>\n\n"
    assert template.render_reply_prompt(MESSAGES, "Hm.") == "[Be brief.][Hi]<think>Hm.</think>\n"


def test_granite_gets_its_thinking_instruction_only_when_it_thinks():
    thinking_format = find_family("granite").thinking_format
    template = ChatTemplate(TURNS, "", "", thinking_format)
    assert template.render_prompt(MESSAGES) == "[Be brief.][Hi]"
    expected = f"[Be brief.\n{thinking_format.instruction}][Hi]<think>Hm.</think><response>"
    assert template.render_reply_prompt(MESSAGES, "Hm.") == expected
