"""Rewrite the README's first screen from the overview's figure and findings."""

import json
import re

import pandas as pd

from mixlab.datasets.bundled import bundled

README = bundled("README.md")
BLOCK = re.compile(r"(?<=<!-- findings -->\n).*?(?=<!-- /findings -->)", re.DOTALL)


def findings() -> pd.DataFrame:
    return pd.read_csv(bundled("figures", "overview", "findings.csv"))


def block_text() -> str:
    caption = json.loads(bundled("figures", "measured_asphalt", "summary.json").read_bytes())["headline"][
        "leak_caption"
    ]
    figure = "![One network on measured asphalt mixes, scored in two ways](figures/overview/leak.png)"
    verdicts = [
        f"- **[{row.study}](notebooks/{row.notebook}.ipynb).** {row.finding}" for row in findings().itertuples()
    ]
    return "\n".join(["", figure, "", f"*{caption}*", "", *verdicts, "", ""])


if __name__ == "__main__":
    text, count = BLOCK.subn(lambda _: block_text(), README.read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit("README.md needs a line <!-- findings -->, followed by a line <!-- /findings -->.")
    README.write_text(text, encoding="utf-8", newline="\n")
