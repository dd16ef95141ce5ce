"""Models that follow a script, for tests."""

import math

from inspect_ai.model import Logprobs, ModelOutput, ModelUsage, get_model


def build_logprobs(text, probability):
    """One token for each character. The last character of the JSON's last value has `probability`, all others 1."""
    index = len(text.rstrip('"}')) - 1
    logprobs = [math.log(probability) if position == index else 0 for position in range(len(text))]
    return Logprobs(content=[{"token": token, "logprob": p} for token, p in zip(text, logprobs, strict=True)])


def scripted(reply, calls=None, probability=None):
    """A model whose `reply(prompt, config)` gives text or a ModelOutput. Each (prompt, config) is added to `calls`.

    With `probability`, a text reply comes with log-probabilities that give its answer that probability.
    """

    def respond(messages, tools, tool_choice, config):
        prompt = "\n".join(message.text for message in messages)
        if calls is not None:
            calls.append((prompt, config))
        output = reply(prompt, config) if callable(reply) else reply
        if isinstance(output, str):
            output = ModelOutput.from_content("mockllm/model", output)
            if probability:
                output.choices[0].logprobs = build_logprobs(output.completion, probability)
        used = len(prompt.split()), len(output.completion.split())
        output.usage = output.usage or ModelUsage(input_tokens=used[0], output_tokens=used[1], total_tokens=sum(used))
        return output

    return get_model("mockllm/model", custom_outputs=respond)
