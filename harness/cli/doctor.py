import json
import logging

import click

UNTRUSTED_EXIT_CODE = 4


@click.command(context_settings={"show_default": True})
@click.option("--model", "name", envvar="INSPECT_EVAL_MODEL", help="An inspect model id. [default: the embedded model]")
@click.option("--model-base-url", "base_url", envvar="INSPECT_EVAL_MODEL_BASE_URL", help="The model's server.")
@click.option(
    "--prompt-tokens",
    type=click.IntRange(500, 2_000_000),
    default=6000,
    help="The length of the one long prompt. Use that of your longest.",
)
@click.option("--max-tokens", type=click.IntRange(1), help="The limit on each reply, if your run will set one.")
@click.option("--timeout", type=click.IntRange(1), help="Seconds to wait for each reply.")
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(
    name: str | None,
    base_url: str | None,
    prompt_tokens: int,
    max_tokens: int | None,
    timeout: int | None,
    as_json: bool,
) -> None:
    """Check with a few calls whether an endpoint can be trusted.

    Exits 0 if a run's scores would be right, 4 if they could mislead, and 2 if the model cannot be set up.
    """
    import anyio
    from inspect_ai.model import GenerateConfig

    from claimcut.connect import connect_model
    from claimcut.doctor import Diagnosis, diagnose_model
    from claimcut.local import DEFAULT_MODEL
    from claimcut.solvers.client import endpoint

    config = GenerateConfig(max_tokens=max_tokens, timeout=timeout)
    model = connect_model(name or DEFAULT_MODEL, base_url=base_url, config=config, memoize=False)

    async def run_checks() -> Diagnosis:
        async with model:
            return await diagnose_model(model, prompt_tokens)

    endpoint.logger.setLevel(logging.ERROR)  # The findings include these warnings.
    try:
        diagnosis = anyio.run(run_checks)
    finally:
        endpoint.logger.setLevel(logging.NOTSET)
    click.echo(json.dumps(diagnosis.to_dict()) if as_json else diagnosis)
    if not diagnosis.is_trusted:
        raise SystemExit(UNTRUSTED_EXIT_CODE)
