"""The `dgpcourse` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from nbclient.exceptions import CellExecutionError

from dgpcourse.classroom.build import build, find_lessons


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="dgpcourse", description="Tools for the dgplab course.")
    commands = parser.add_subparsers(required=True)

    builder = commands.add_parser("build", help="generate the exercises and store every output")
    builder.add_argument("lessons", nargs="*", help="numbers such as 02; by default, all")
    builder.add_argument("--refit", action="store_true", help="make the stored fits again too")
    builder.add_argument("--no-run", action="store_true", help="leave stored outputs as they are")
    builder.set_defaults(command=_build)

    options = parser.parse_args(arguments)
    try:
        options.command(options)
    except (ValueError, OSError, CellExecutionError) as error:
        sys.exit(f"dgpcourse: {error}")


def _build(options: argparse.Namespace) -> None:
    for lesson in find_lessons(Path.cwd(), options.lessons):
        for path in build(lesson, refit=options.refit, run=not options.no_run):
            print("wrote", os.path.relpath(path), flush=True)
