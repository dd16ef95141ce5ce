from types import SimpleNamespace

from claimcut.reports.labels import format_model_label


def test_name_that_is_a_prefix_of_another_keeps_its_provider():
    models = ["local/org/Tiny-1B-Instruct", "openai-api/llamacpp/Tiny-1B", "local/org/Other-3B"]
    setups = [SimpleNamespace(model=model) for model in models]
    assert [format_model_label(setup, setups) for setup in setups] == ["Tiny-1B-Instruct", models[1], "Other-3B"]
