import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dgplab
from dgplab import saving
from dgplab.study import Dataset, Study

RELEASED = Path(__file__).with_name("saved")


@pytest.fixture
def model():
    return dgplab.GP(lengthscale=np.array([0.3])).fit(*dgplab.data.step(20, random_state=0))


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model.dgp")
    return tmp_path / "model.dgp"


def rewrite(path, change):
    with np.load(path) as archive:
        arrays = dict(archive)
    description = json.loads(arrays["description"].item())
    change(description)
    with path.open("wb") as file:
        np.savez(file, **arrays | {"description": json.dumps(description)})


@pytest.mark.parametrize(
    "path", sorted(RELEASED.rglob("*.dgp")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
@pytest.mark.parametrize("saved_again", [False, True])
def test_files_from_every_released_format_still_predict_the_same(path, saved_again, tmp_path):
    expected = json.loads(path.with_name("predictions.json").read_bytes())
    model, x = dgplab.load(path), np.c_[expected["x"]]
    if saved_again:
        model.save(tmp_path / "again.dgp")
        model = dgplab.load(tmp_path / "again.dgp")
    if isinstance(model, dgplab.MFGPUCB):
        found = model.bands(x)
    elif isinstance(model, dgplab.DeepGPLVM):
        found = model.inverse_transform(x)
    else:
        found = model.predict(x, True) if hasattr(model, "predict_dist") else model.predict(x)
    np.testing.assert_allclose(found, expected[path.stem], rtol=1e-5, atol=1e-8)


def test_every_model_has_a_released_file():
    models = {name for name in dgplab.__all__ if hasattr(getattr(dgplab, name), "save")}
    assert models == {path.stem for path in RELEASED.glob(f"format{saving.FORMAT}/*.dgp")}


def test_settings_and_column_names_survive(tmp_path):
    table = pd.DataFrame({"größe": [0.0, 1, 2], "=x": [1.0, 0, 1]})
    model = dgplab.GP(lengthscale=(1, 2), random_state=np.random.default_rng(0)).fit(
        table, [1, 2, 4]
    )
    model.save(tmp_path / "model")
    loaded = dgplab.load(tmp_path / "model")
    assert loaded.lengthscale == (1, 2)
    assert list(loaded.feature_names_in_) == list(table)
    np.testing.assert_array_equal(loaded.predict(table), model.predict(table))


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_truncated_file_is_called_damaged(path, kept):
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="damaged"):
        dgplab.load(path)


def test_a_newer_file_asks_for_an_upgrade(path):
    rewrite(path, lambda description: description.update(dgplab_format=saving.FORMAT + 1))
    with pytest.raises(ValueError, match="newer dgplab"):
        dgplab.load(path)


def test_only_our_own_classes_are_made(path):
    rewrite(path, lambda description: description["model"].update({"class": "Path"}))
    with pytest.raises(ValueError, match="holds a Path"):
        dgplab.load(path)


def test_a_failed_save_leaves_the_old_file_whole(model, path, monkeypatch):
    def fill_the_disk(file, **_):
        file.write(b"half")
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_a_study_that_a_release_began_is_resumed():
    """Python 3.11 and NumPy 1.26 wrote this folder."""
    x, folder = np.arange(20.0), RELEASED / "format1" / "study"
    data = [Dataset("line", x[:, None], x % 7, [np.arange(0, 20, 5)])]
    results = Study({"GP": dgplab.GP(lengthscale=np.array([2.0]))}, data, folder).results()
    assert list(results.status) == ["done"]
