"""The `dgpcourse` command. Each subcommand imports what it needs, so that --help is quick."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from dgpcourse.commands import packages

DEFAULT_FOLDER = "~/dgplab-course"


def main(arguments: Sequence[str] | None = None) -> None:
    ours, for_lab = list(sys.argv[1:] if arguments is None else arguments), []
    if ours[:1] == ["start"] and "--" in ours:
        ours, for_lab = ours[: ours.index("--")], ours[ours.index("--") + 1 :]
    parser = _parser()
    options = parser.parse_args(ours or ["--help"], argparse.Namespace(for_lab=for_lab))
    try:
        if options.command is not _doctor:
            packages.require_course()
        options.command(options)
    except (ValueError, OSError) as error:
        sys.exit(f"dgpcourse: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dgpcourse", description="Tools for the dgplab course.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser(
        "start",
        help="lay the course out in a folder, and open it",
        epilog="Your work is never overwritten. Anything after -- goes to JupyterLab.",
    )
    _add_folder(start, DEFAULT_FOLDER)
    start.add_argument("--no-launch", action="store_true", help="do not open JupyterLab")
    start.add_argument("--restore", action="store_true", help="bring back missing notebooks")
    start.set_defaults(command=_start)

    doctor = commands.add_parser("doctor", help="check the installation, and say how to mend it")
    doctor.add_argument("--fetch", action="store_true", help="download GPflow and every data set")
    doctor.set_defaults(command=_doctor)

    grade = commands.add_parser(
        "grade",
        help="run handed-in notebooks, and write a table of learners by exercises",
        epilog="This runs the learners' code, with all your rights: use a throw-away account.",
    )
    grade.add_argument("folder", type=_path, metavar="DIR", help="the hand-ins")
    grade.add_argument("--lessons", nargs="+", default=[], metavar="NN", help="those that you set")
    grade.add_argument("--output", type=_path, metavar="FILE", help="by default, a new grades.xlsx")
    grade.add_argument(
        "--timeout", type=seconds, default=180, metavar="SECONDS", help="for each notebook: 180"
    )
    grade.set_defaults(command=_grade)

    site = commands.add_parser("site", help="write the course and the manual as a static site")
    _add_folder(site, "site")
    site.set_defaults(command=_site)

    build = commands.add_parser("build", help="generate the exercises and store every output")
    build.add_argument("lessons", nargs="*", help="numbers such as 02; by default, all")
    build.add_argument("--refit", action="store_true", help="make the stored fits again too")
    build.add_argument("--no-run", action="store_true", help="leave stored outputs as they are")
    build.set_defaults(command=_build)
    return parser


def _add_folder(command: argparse.ArgumentParser, default: str) -> None:
    command.add_argument(
        "folder", nargs="?", type=_path, default=default, metavar="DIR", help=f"default: {default}"
    )


def _path(text: str) -> Path:
    return Path(os.path.expanduser(text)).resolve()


def seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"must be a positive number of seconds, not {text}")
    return float(text)


def _start(options: argparse.Namespace) -> None:
    from dgpcourse.commands import start

    print(*start.lay_out(options.folder, restore=options.restore), sep="\n", flush=True)
    try:
        packages.add_gpflow()
    except OSError as error:  # the other lessons need none of it
        print(error, file=sys.stderr, flush=True)
    if not options.no_launch:
        start.launch(options.folder, options.for_lab)


def _doctor(options: argparse.Namespace) -> None:
    from dgpcourse.commands.doctor import doctor

    if not doctor(fetch=options.fetch):
        sys.exit(1)


def _grade(options: argparse.Namespace) -> None:
    from dgpcourse.commands.grade import grade

    grade(options.folder, options.output, options.lessons, options.timeout)


def _site(options: argparse.Namespace) -> None:
    from dgpcourse.site import build_site

    build_site(Path.cwd(), options.folder)
    print("wrote", options.folder / "index.html")


def _build(options: argparse.Namespace) -> None:
    from nbclient.exceptions import CellExecutionError

    from dgpcourse.classroom.build import build, find_lessons

    try:
        for lesson in find_lessons(Path.cwd(), options.lessons):
            for path in build(lesson, refit=options.refit, run=not options.no_run):
                print("wrote", os.path.relpath(path), flush=True)
    except CellExecutionError as error:
        raise ValueError(str(error)) from error
