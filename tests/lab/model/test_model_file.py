"""saved_v1/ and saved_v2/ hold models of generated rows, and their predictions. Never regenerate them."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mixlab.errors import InputError
from mixlab.evaluation.splits import mix_folds
from mixlab.lab.export.predictions import predict_file
from mixlab.lab.model.mix_model import MixModel
from mixlab.lab.model.model_file import load_model, save_model

MODEL = Path(__file__).parent / "saved_v1" / "model.json"
EXPECTED = MODEL.with_name("expected.csv")
MODEL_2 = MODEL.parents[1] / "saved_v2" / "model.json"


@pytest.mark.parametrize("path", [MODEL, MODEL_2], ids=["version 1", "version 2"])
def test_a_stored_model_predicts_what_it_did_when_it_was_saved_and_can_be_saved_again(tmp_path, path):
    expected, model = pd.read_csv(path.with_name("expected.csv")), load_model(path)
    save_model(model, tmp_path / "again.json")
    for file in path, tmp_path / "again.json":
        predicted = predict_file(file, path.with_name("expected.csv"), rounded=False)
        assert_frame_equal(predicted[expected.columns], expected, check_dtype=False, rtol=1e-7)
    assert_frame_equal(load_model(tmp_path / "again.json").residuals, model.residuals)


def test_version_1_opens_whole():
    model, saved = load_model(MODEL), json.loads(MODEL.read_bytes())
    assert (model.rows.shape, len(set(model.groups)), model.conditions) == ((36, 8), 9, ["Age (days)"])
    assert (model.basis, model.study, model.plan) == ("stand-in", "", None)
    for key in "out_of_fold", "residuals":
        assert_frame_equal(getattr(model, key), pd.DataFrame(saved[key], model.rows.index), atol=1e-6)


def test_version_2_opens_whole():
    model = load_model(MODEL_2)
    assert (model.rows.shape, len(set(model.groups)), model.conditions) == ((48, 9), 24, ["Age (days)"])
    assert (model.basis, model.study, model.plan["columns"]["Lab"]) == ("stand-in", "Lab", "study")
    assert [regressor.target.power for regressor in model.regressors.values()] == [0.5, 0, 1]
    assert model.residuals.count().tolist() == [48, 48, 40]
    assert np.argwhere(model.discounted).tolist() == [[7, 0]]


def test_a_new_model_is_equal_after_saving_and_loading(tmp_path):
    dose = np.arange(12)
    table = pd.DataFrame({'a"b': dose, "<script>": ["=A1", "None", "7"] * 4, "强度": np.sqrt(dose + 1)}, index=dose + 2)
    model = MixModel.fit(table, ['a"b', "<script>"], ["强度"], folds=mix_folds(dose, 2))
    save_model(model, tmp_path / "model.json")
    loaded = load_model(tmp_path / "model.json")
    new = table.assign(**{'a"b': dose + 0.5})
    for result in (
        lambda m: m.predict(new),
        lambda m: m.predict_interval(new)[1],
        lambda m: m.rows,
        lambda m: m.residuals,
    ):
        assert_frame_equal(result(loaded), result(model), check_exact=True)
    assert [file.name for file in tmp_path.iterdir()] == ["model.json"]


def test_a_file_that_another_json_tool_rewrote_still_opens(tmp_path):
    whole = json.loads(MODEL.read_bytes(), parse_float=lambda text: int(x) if (x := float(text)) % 1 == 0 else x)
    (tmp_path / "model.json").write_text(json.dumps(whole, indent=1, sort_keys=True), encoding="utf-8-sig")
    assert_frame_equal(predict_file(tmp_path / "model.json", EXPECTED), predict_file(MODEL, EXPECTED))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda raw: raw[:5000], "not valid JSON"),
        (lambda raw: b"", "not valid JSON"),
        (lambda raw: pickle.dumps({"format": "mixlab model"}), "not valid JSON"),
        (lambda raw: b"[1, 2]", "not a mixlab model"),
        (lambda raw: b'{"version": 1}', "not a mixlab model"),
        (lambda raw: raw.replace(b'"version":1', b'"version":3'), "version 3, from a newer mixlab"),
        (lambda raw: raw.replace(b'"version":1', b'"version":"one"'), "damaged"),
        (lambda raw: raw.replace(b'"share":0.', b'"share":1.', 1), "damaged"),
        (lambda raw: raw.replace(b"null", b"NaN", 1), "damaged"),
        (lambda raw: raw.replace(b'"groups"', b'"group"'), "damaged"),
    ],
)
def test_a_damaged_foreign_or_newer_file_is_named_as_such(tmp_path, change, message):
    (tmp_path / "model.json").write_bytes(change(MODEL.read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.json")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*absent\.json"):
        load_model(tmp_path / "absent.json")


@pytest.mark.parametrize("command", [["predict", MODEL, EXPECTED], ["export", MODEL_2, "calculator.xlsx"]])
def test_using_a_saved_model_loads_nothing_that_fits_or_draws(command, tmp_path):
    script = "import sys, mixlab.cli; mixlab.cli.main(standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, *command], cwd=tmp_path, text=True).split()
    assert "pandas" in loaded
    assert not {"sklearn", "statsmodels", "joblib", "matplotlib", "IPython"} & set(loaded)
