from pathlib import Path

import click

from claimcut.cli._reports import echo_text, handle_errors


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=Path)
@click.option(
    "--precision",
    type=click.FloatRange(0.5, 0.999),
    default=0.9,
    show_default=True,
    help="The share of `verified` answers that must be right.",
)
@click.option("--out", metavar="FILE", required=True, type=Path, help="The calibration file to write.")
@handle_errors()
def command(logs: tuple[Path, ...], precision: float, out: Path) -> None:
    """Set the thresholds for `verified` and for declining from labelled runs.

    The precision holds with 95% confidence on questions like those in the logs. Apply the file with
    -S calibration=FILE or --calibration FILE.
    """
    from claimcut.atomic_write import write_files_atomically
    from claimcut.calibration import certify_threshold, collect_observations, select_decline_threshold
    from claimcut.reports import find_runs, load_run
    from claimcut.solvers.calibration import Calibration, read_calibration

    if out.exists():
        read_calibration(out)  # Replace only an earlier calibration.
    runs = [load_run(path) for path in find_runs(logs)]
    observations = collect_observations(runs)
    certificate = certify_threshold(observations, precision)
    calibration = Calibration(
        verified_threshold=certificate.threshold,
        decline_threshold=select_decline_threshold(observations, certificate.threshold),
        model=runs[0].setup.model,
        precision=precision,
    )
    write_files_atomically({out: f"{calibration.model_dump_json(indent=2)}\n".encode()})
    echo_text(
        f"Verified from confidence {certificate.threshold}: {certificate.correct_count} of "
        f"{certificate.verified_count} right, at least {certificate.lower_bound:.1%} with 95% confidence.\n"
        f"Declined under confidence {calibration.decline_threshold}.\nWrote {out}."
    )
