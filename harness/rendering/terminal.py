"""A result as text, for the terminal and for the header of the HTML page."""

import textwrap

from claimcut.documents.quotes import Quote
from claimcut.rendering.formats import format_dollars, format_number
from claimcut.rendering.sanitization import sanitize_line
from claimcut.rendering.view import ChainStep, ResultView
from claimcut.solvers.client.usage import ModelUsageTotals
from claimcut.solvers.parsing import REMEDIES
from claimcut.solvers.problem import ProblemKind

LINE_WIDTH = 100
MAX_QUOTE_CHARACTERS = 600
INDENT = "    "


def format_result(result: ResultView) -> str:
    sections = [[sanitize_line(format_headline(result))], [x for step in result.chain for x in _format_step(step)]]
    for conflict in result.conflicts:
        quote_lines = [line for quote in conflict.quotes for line in _format_quote(quote, INDENT)]
        sections.append([_wrap_text(conflict.claim, "Conflicting: "), *quote_lines])
    sections.append([_wrap_text(text, f"{name + ':':<14}") for name, text in build_summary(result).items()])
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def format_headline(result: ResultView) -> str:
    if result.kind == ProblemKind.CLAIM:
        return (result.verdict or "no verdict").replace("_", " ").capitalize()
    return result.answer or "No source-backed answer"


def build_summary(result: ResultView) -> dict[str, str]:
    """Return the labelled lines that follow the argument."""
    rows = {"Status": f"{result.status}: {_explain_status(result)}"}
    if result.best_guess and not result.answer:
        rows["Best guess"] = f"{result.best_guess} (declined)"
    if result.confidence is not None:
        rows["Confidence"] = f"{result.confidence:.2f}"
    if result.rivals:
        rows["Rivals"] = "; ".join(result.rivals)
    if result.answer:
        rows["Width"] = f"{result.width} ({_format_count(result.width, 'claim')} must be wrong for it to fail)"
    if result.weakest_link:
        quotes = result.chain[result.weakest_link - 1].quotes
        rows["Weakest link"] = ", ".join([f"step {result.weakest_link}", *(quote.location for quote in quotes[:1])])
    if result.stopped_early:
        rows["Stopped"] = "the call budget or a limit ran out, so this is the best result so far"
    rows["Cost"] = f"{format_usage(result.spent)} ({result.model})"
    return rows


def format_usage(usage: ModelUsageTotals) -> str:
    price = "price unknown" if usage.cost is None else format_dollars(usage.cost)
    return f"{_format_count(usage.calls, 'call')}, {format_number(usage.tokens)} tokens, {price}"


def _explain_status(result: ResultView) -> str:
    if result.failure:
        return f"no reply was usable ({result.failure}). {REMEDIES[result.failure]}"
    if result.status == "unsupported":
        return result.gap or "no run found sentences that settle it"
    grounded = f"{_format_count(result.run_support, 'run')} grounded it"
    if result.status == "verified":
        return f"{grounded}, and no competing answer remains"
    default_reason = "a competing answer remains" if result.rivals else "that is too few to verify it"
    return f"{grounded}, but {result.gap or default_reason}"


def _format_step(step: ChainStep) -> list[str]:
    label = f"{step.number:>2}. "
    if not step.quotes:
        return [_wrap_text(f"So: {step.claim}", label)]
    first_quote, *other_quotes = step.quotes
    lines = [*_format_quote(first_quote, label), *(x for quote in other_quotes for x in _format_quote(quote, INDENT))]
    if sanitize_line(step.claim) != sanitize_line(first_quote.text):
        lines.append(_wrap_text(f"Read as: {step.claim}", INDENT))
    return lines


def _format_quote(quote: Quote, label: str) -> list[str]:
    text = quote.text if len(quote.text) <= MAX_QUOTE_CHARACTERS else quote.text[:MAX_QUOTE_CHARACTERS] + "…"
    return [_wrap_text(f"“{text}”", label), INDENT + sanitize_line(quote.location)]


def _wrap_text(text: str, label: str) -> str:
    wrapper = textwrap.TextWrapper(LINE_WIDTH, label, subsequent_indent=" " * len(label), break_on_hyphens=False)
    return wrapper.fill(sanitize_line(text))


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
