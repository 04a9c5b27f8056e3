"""From a sheet to the scores and the verdict, without the notebook."""

import numpy as np
import pandas as pd
import pytest

from mixlab.evaluation.splits import mix_folds
from mixlab.lab.analysis import scoring, verdict
from mixlab.lab.analysis.importance import input_importance
from mixlab.lab.analysis.questions import questions
from mixlab.lab.analysis.suspects import suspect_rows
from mixlab.lab.plan.lab_sheet import read_lab_sheet

TARGET = "Strength (MPa)"


def mixes(n=30):
    rng = np.random.default_rng(3)
    table = pd.DataFrame({"Cement": rng.uniform(250, 450, n), "Sand": rng.uniform(600, 900, n)}).round()
    return table.assign(**{TARGET: (table["Cement"] / 8 + rng.normal(0, 1, n)).round(1)})


def analysed(table, folder):
    table.to_csv(folder / "lab.csv", index=False)
    lab = read_lab_sheet(folder / "lab.csv", TARGET)
    model = scoring.fit_sheet(lab, "auto", 0)
    return lab, model, scoring.score_models(lab, questions(lab)[0], {"auto": model}, 0)[TARGET]


def test_a_slipped_decimal_point_is_named_first_and_spoils_no_model(tmp_path):
    table = mixes()
    table.loc[7, TARGET] *= 10
    lab, model, scored = analysed(table, tmp_path)
    assert verdict.doubtful_sentence(lab, scored, model).startswith("**Check row 9.**")
    assert suspect_rows(model, scored).index[0] == 7
    assert scored.ranking.loc[["auto", "linear"], "rmse"].between(0.7, 1.5).all()
    assert scored.ranking_of_all.loc["auto", "rmse"] > 40
    assert input_importance(model, scored, 0).set_index("input")["importance"].round().to_dict() == pytest.approx(
        {"Cement": 8.5, "Sand": 0}, abs=2
    )
    assert scoring.held_out_rows(lab, model)["row"].tolist() == list(range(2, 32))


def test_the_rivals_meet_the_same_folds_as_the_saved_model(tmp_path):
    table = mixes()
    _, model, scored = analysed(table, tmp_path)
    design = np.column_stack([np.ones(30), table[["Cement", "Sand"]]])
    for train, test in model.folds:
        plane = np.linalg.lstsq(design[train], table[TARGET][train])[0]
        assert scored.predictions["linear"][test].to_numpy() == pytest.approx(design[test] @ plane)


def test_other_folds_can_borrow_the_fit_to_all_rows(tmp_path):
    lab, first, _ = analysed(mixes(), tmp_path)
    folds = mix_folds(lab.mixes, 3, 1)
    afresh, borrowed = (scoring.fit_sheet(lab, "auto", 0, folds, first=model) for model in (None, first))
    assert borrowed.regressors[TARGET] is first.regressors[TARGET]
    assert borrowed.out_of_fold.equals(afresh.out_of_fold) and not borrowed.out_of_fold.equals(first.out_of_fold)
    assert borrowed.predict(lab.table).equals(afresh.predict(lab.table))


def test_with_studies_the_headline_is_for_a_new_laboratory(tmp_path):
    table = mixes()
    table.insert(0, "Study", np.repeat([*"ABCDEF"], 5))
    table[TARGET] += np.repeat([-9, 6, 0, 9, -6, 3], 5)
    lab, _, scored = analysed(table, tmp_path)
    assert [question.text for question in questions(lab)] == ["a new laboratory", "a new mix of a known study"]
    assert 6 < scored.ranking.loc["auto", "rmse"] < 10
