"""The analysis as a few lines of Python. The learner's words enter only through `repr`."""

from dgpcourse.lessons.your_own_data.analysis import Analysis
from dgpcourse.lessons.your_own_data.example import EXAMPLE
from dgplab.multifidelity.mf_gp_ucb import MOST_RUNS

IMPORTS = """\
import dgplab
from dgplab.data.columns import choose_columns
from dgplab.data.export import predictions, unused_path, write_table
from dgplab.data.table import read_table
from dgplab.multifidelity.next_run import next_run
from dgplab.validation import compare, fit"""


def script(analysis: Analysis) -> str:
    assert analysis.data is not None
    example = analysis.source is EXAMPLE
    file = ["EXAMPLE" if example else repr(analysis.name)]
    file += [f"{option}={value!r}" for option, value in analysis.options.items()]
    roles = ", ".join(f"{role}={value!r}" for role, value in analysis.roles.items())
    models = ", ".join(map(_model, analysis.ticked or [analysis.favourite]))
    uploaded = "  # put the file in this folder" * isinstance(analysis.source, bytes)
    plan = f"print(next_run(X, y, level, costs={analysis.costs}, minimise={analysis.minimise}))"
    lines = [
        IMPORTS,
        *(["from dgpcourse.lessons.your_own_data import EXAMPLE"] if example else []),
        "",
        f"table = read_table({', '.join(file)}){uploaded}",
        f"X, y, level = choose_columns(table, {roles})",
        f"print(compare([{models}], X, y, level))",
        f"model = fit({_model(analysis.favourite)}, X, y, level)",
        "model.save(unused_path('model.dgp'))",
        "write_table(predictions(model, table), 'predictions.csv')",
        *([plan] if len(analysis.data.y) <= MOST_RUNS else []),
    ]
    return "\n".join(lines)


def _model(name: str) -> str:
    return f"dgplab.{name}(random_state=0)"
