"""The command line itself. Runs of notebooks are in run/test_commands.py."""

import io
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mixlab.cli import main
from mixlab.datasets.bundled import bundled
from mixlab.lab.model.mix_model import MixModel
from mixlab.lab.model.model_file import save_model

ROOT = bundled()


def test_help_loads_no_numerical_library():
    code = "import sys, mixlab.cli; mixlab.cli.main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert words >= {"reproduce", "analyse", "predict", "design"}
    assert not words & {"numpy", "pandas", "papermill", "nbformat"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reproduce", "asch"], 'There is no notebook "asch"'),
        (["reproduce", "-p", "sed", "1"], 'There is no parameter "sed"'),
        (["reproduce", "--out", "lab.csv/out"], "Cannot write to the folder"),
        (["reproduce", "--jobs", "2", "--scheduler", "unused"], "does not go with --scheduler"),
        (["analyse", "absent.csv", "--target", "y"], "'absent.csv' does not exist"),
        (["analyse", "lab.csv", "--target", "Strength", "--fill", "Ash"], '"Ash" is not COL=VALUE'),
        (["design", "lab.csv", "absent.toml"], "'absent.toml' does not exist"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(toys, arguments, message):
    toys.add("ash", "seed = 0")
    rows = "".join(f"{n % 5 or 'N/a'},{n % 7},{n * 7 % 11}\n" for n in range(30))
    (toys.home / "lab.csv").write_text(f"Ash,Water,Strength\n{rows}")
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert "Running" not in result.stderr
    assert list(toys.snapshot()) == ["lab.csv"]


def test_a_tilde_that_the_shell_left_alone_is_the_home_folder(toys, monkeypatch):
    toys.add("ash", "seed = 0")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(toys.home / "me"))
    assert CliRunner().invoke(main, ["reproduce", "--out=~/runs"]).exit_code == 0
    assert (toys.home / "me/runs/html/index.html").exists()


@pytest.fixture(scope="module")
def prediction(tmp_path_factory):
    """The command that predicts 5,000 rows of a planted line, ρ = 3 + 2 µ, with the last row's µ missing."""
    folder = tmp_path_factory.mktemp("predict")
    doses = np.linspace(0, 10, 20)
    table = pd.DataFrame({"µ": doses, "ρ": 3 + 2 * doses + np.random.default_rng(0).normal(0, 0.05, 20)})
    save_model(MixModel.fit(table, ["µ"], ["ρ"]), folder / "model.json")
    (folder / "new.csv").write_text("µ\n" + "4.5\n" * 4999 + "N/a\n", encoding="utf-8")
    return ["predict", str(folder / "model.json"), str(folder / "new.csv"), "--fill", "µ=1"]


def test_predict_prints_the_planted_line_at_the_level_asked(prediction):
    wide, narrow = (
        pd.read_csv(io.BytesIO(CliRunner().invoke(main, [*prediction, *level]).stdout_bytes))
        for level in ([], ["--level", "0.5"])
    )
    assert list(wide) == ["µ", "ρ", "ρ lower", "ρ upper", "outside_data"]
    assert wide["ρ"].to_numpy() == pytest.approx([12] * 4999 + [5], abs=0.1)
    assert (narrow["ρ upper"] < wide["ρ upper"]).all()


def test_predict_writes_utf8_whatever_the_locale_and_is_quiet_when_the_reader_leaves(prediction):
    command = [sys.executable, "-c", "import mixlab.cli; mixlab.cli.main()", *prediction]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, **pipes) as process:
        assert process.stdout.readline().decode() == "µ,ρ,ρ lower,ρ upper,outside_data\n"
        process.stdout.close()
        [note] = process.stderr.read().decode("cp1252").splitlines()  # on the filled cell, and no traceback
    assert note.endswith("read as 1.")


def test_a_letter_that_standard_output_lacks_does_not_fail_a_finished_command(prediction, tmp_path):
    result = CliRunner(charset="cp1252").invoke(main, ["export", prediction[1], str(tmp_path / "µρ.xlsx")])
    assert result.exit_code == 0
    assert "µ?.xlsx" in result.stdout
