"""Turning one notebook into another: running it for storage, and blanking its solutions."""

import copy
import os
import re
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

from dgpcourse.classroom.card import WIDGET_VIEW
from dgpcourse.classroom.progress import FOLDER_VARIABLE

CHECK_CALL = re.compile(r"""\bcheck\(\s*["'](\w+)["']""")
COMPARED_TAG = "nbval-check-output"
SOLUTION_TAG = "solution"  # on a cell that the exercise notebook leaves out
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
_BLOCK = re.compile(r"^( *)### BEGIN SOLUTION\n(.*?)^ *### END SOLUTION$\n?", re.M | re.S)


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def fresh_start(progress_folder: str) -> dict[str, str]:
    """The environment of a learner who has answered nothing, with no network or progress bars."""
    return {"TQDM_DISABLE": "1", "DGPLAB_OFFLINE": "1", FOLDER_VARIABLE: progress_folder}


def execute(notebook: NotebookNode, folder: Path) -> NotebookNode:
    """A copy that has been run from the top in a new kernel."""
    client = NotebookClient(
        copy.deepcopy(notebook),
        config=Config(KernelManager={"transport_encryption": "auto"}),
        timeout=600,
        kernel_name="python3",
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(folder)}},
    )
    with tempfile.TemporaryDirectory() as empty:
        return client.execute(env=os.environ | fresh_start(empty))


def for_storage(executed: NotebookNode) -> NotebookNode:
    """Keep each widget's still form alone: a stored view would open as "model not found"."""
    notebook = copy.deepcopy(executed)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise ValueError(f"A cell wrote to stderr:\n{cell.source}\n\n{output.text}")
            output.get("data", {}).pop(WIDGET_VIEW, None)
        if cell.cell_type == "code" and CHECK_CALL.search(cell.source):
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), COMPARED_TAG})
    return notebook


def exercise_from(solution: NotebookNode) -> NotebookNode:
    """The learner's copy: no solutions, and no outputs."""
    notebook = copy.deepcopy(solution)
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.cells = [c for c in notebook.cells if SOLUTION_TAG not in c.metadata.get("tags", [])]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            blank = r"\1# Your code here.\n\1raise NotImplementedError\n"
            cell.source = _without_markers(cell.source, blank)
            cell.outputs, cell.execution_count = [], None
            cell.metadata.pop("tags", None)
    return notebook


def solutions_in(solution: NotebookNode) -> dict[str, str]:
    """For each check, the code of the last cell before it that has a solution."""
    found, latest = {}, None
    for cell in solution.cells:
        if cell.cell_type != "code":
            continue
        if "SOLUTION" in cell.source:
            latest = _without_markers(cell.source, r"\2")
        for name in CHECK_CALL.findall(cell.source):
            if latest is None:
                raise ValueError(f"No solution comes before the check of {name!r}.")
            found[name], latest = latest, None
    return found


def _without_markers(source: str, replacement: str) -> str:
    result = _BLOCK.sub(replacement, source).rstrip("\n")
    if re.search(r"(BEGIN|END)\s+SOLUTION", result, re.I):
        raise ValueError(f"The solution markers of this cell do not pair up:\n{source}")
    return result
