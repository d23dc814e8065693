import sys
from pathlib import Path
from typing import Literal

from plycourt.files import write_new
from plycourt.terminal import out as console
from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.as_terminal import print_summary
from plycourt_server.reports.summary import summarise
from plycourt_server.store.files import read_results


def run(file: Path, /, *, format: Literal["json"] | None = None, out: Path | None = None) -> None:
    """Show a run's results, even while it is being played.

    Args:
        file: The run's results file.
        format: Tables for the terminal unless given.
        out: A file to create, instead of printing.
    """
    with read_results(file) as results:
        summary = summarise(results)
        if format is None and out is None:
            print_summary(console, summary)
        elif out is None:
            sys.stdout.buffer.writelines(map(str.encode, json_report(summary, results.games())))
        else:
            write_new(out, "".join(json_report(summary, results.games())))
