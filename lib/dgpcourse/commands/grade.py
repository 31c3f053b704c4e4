"""`dgpcourse grade`: from a folder of hand-ins to a table of learners by exercises."""

import ast
import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from dgpcourse.classroom.build import LessonFiles, lessons_in
from dgpcourse.commands import spreadsheet
from dgpcourse.commands.hand_ins import HandIn, code_cells, find_hand_ins
from dgpcourse.commands.marking import Marks, mark, markers
from dgpcourse.commands.start import ORIGINALS
from dgplab.data.export import unused_path

_OUR_TABLE = re.compile(r"grades(-\d+)?\.(xlsx|csv)")

Answers = dict[str, str]  # for each exercise, the name of the function that is checked


@dataclass
class Learner:
    marks: dict[LessonFiles, Marks] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    not_set: set[str] = field(default_factory=set)


def grade(folder: Path, output: Path | None, prefixes: Sequence[str], seconds: float) -> None:
    output = _checked_output(output)
    course = {lesson: answers_of(lesson) for lesson in lessons_in(ORIGINALS)}
    set_lessons = lessons_in(ORIGINALS, [p.zfill(2) for p in prefixes]) if prefixes else []
    hand_ins = [
        hand_in
        for hand_in in find_hand_ins(folder, [lesson.name for lesson in course])
        if hand_in.path != output and not _OUR_TABLE.fullmatch(hand_in.path.name)
    ]
    if not hand_ins:
        raise ValueError(f"There is nothing to grade in {folder}.")

    print("This runs the learners' code, with all your rights.", flush=True)
    stop = threading.Event()

    def judge(hand_in: HandIn) -> tuple[LessonFiles, Marks | None]:
        cells = code_cells(hand_in.path)
        lesson = _recognise(cells, course)
        if set_lessons and lesson not in set_lessons:
            return lesson, None
        return lesson, mark(cells, lesson.module, course[lesson], seconds, hand_in.companions, stop)

    learners: dict[str, Learner] = defaultdict(Learner)
    pool = ThreadPoolExecutor(markers())
    try:
        for hand_in, job in [(hand_in, pool.submit(judge, hand_in)) for hand_in in hand_ins]:
            _record(learners[hand_in.learner], hand_in.path.relative_to(folder).as_posix(), job)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    spreadsheet.write(output, _table(learners, course, set_lessons))
    print("wrote", output)


def _record(learner: Learner, file: str, job: Future[tuple[LessonFiles, Marks | None]]) -> None:
    """Wait for one notebook's marks, and say what they are."""
    try:
        lesson, marks = job.result()
    except (ValueError, OSError) as error:
        outcome = notes = [f"not graded: {error}"]
    else:
        if marks is None:
            learner.not_set.add(lesson.number)
            return
        notes = list(marks.notes)
        if lesson in learner.marks:
            notes.append(f"another copy of lesson {lesson.number}, and the best counts")
        learner.marks[lesson] = max(learner.marks.get(lesson, marks), marks, key=_right)
        outcome = [f"{marks.right} of {len(marks.verdicts)} right", *notes]
    learner.notes += [f"{file}: {note}" for note in notes]
    print(spreadsheet.legible(f"{file}: {'; '.join(outcome)}"), flush=True)


def answers_of(lesson: LessonFiles) -> Answers:
    """Read from the checks in our own solutions, never from the hand-in's."""
    calls = (
        node
        for cell in code_cells(lesson.notebook("solutions"))
        if "lesson.check(" in cell
        for node in ast.walk(ast.parse(cell))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "lesson.check"
    )
    return {ast.literal_eval(call.args[0]): ast.unparse(call.args[1]) for call in calls}


def _recognise(cells: Sequence[str], course: dict[LessonFiles, Answers]) -> LessonFiles:
    """By what it imports and defines, since files get renamed."""
    code = "\n".join(cells)
    defined = set(re.findall(r"^def (\w+)", code, re.M))
    imported = set(re.findall(r"dgpcourse\.lessons(?:\.|\s+import\s+)(\w+)", code))

    def evidence(lesson: LessonFiles) -> int:
        return len(defined & {*course[lesson].values()}) + 2 * (lesson.name[3:] in imported)

    best = max(course, key=evidence)
    if not evidence(best):
        raise ValueError("it is not one of the course's exercise notebooks")
    return best


def _right(marks: Marks) -> int:
    return marks.right


def _table(
    learners: dict[str, Learner], course: dict[LessonFiles, Answers], set_lessons: list[LessonFiles]
) -> list[spreadsheet.Row]:
    shown = set_lessons or [one for one in course if any(one in e.marks for e in learners.values())]
    columns = [(lesson, name) for lesson in shown for name in course[lesson]]
    headings = [f"{lesson.number} {name}" for lesson, name in columns]
    rows: list[spreadsheet.Row] = [["learner", "right", "out of", "percent", *headings, "notes"]]
    for name in sorted(learners, key=str.casefold):
        marks, extras = learners[name].marks, ", ".join(sorted(learners[name].not_set))
        notes = "; ".join(
            learners[name].notes + [f"handed in, but not set: {extras}"] * bool(extras)
        )
        right = sum(map(_right, marks.values()))
        total = sum(len(course[lesson]) for lesson in set_lessons or marks)
        verdicts = [marks[one].verdicts[each] if one in marks else "" for one, each in columns]
        rows.append([name, right, total, round(100 * right / (total or 1)), *verdicts, notes])
    return rows


def _checked_output(output: Path | None) -> Path:
    """Fail now, and not after an hour of marking."""
    output = output or unused_path("grades.xlsx").resolve()
    if output.suffix.lower() not in spreadsheet.WRITERS or output.is_dir():
        raise ValueError(f"--output must be a file that ends in .xlsx or .csv, not {output.name}.")
    try:
        tempfile.TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise ValueError(f"Cannot write in {output.parent}: choose another --output.") from error
    return output
