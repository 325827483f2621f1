"""Runs the compiled program in the working folder on vtlengine, and writes its results to output/ as exl would."""

import json
import re
import sys
from pathlib import Path

from vtlengine import run


def cell(value: object) -> str:
    text = re.sub(r"^(?=[+-][^0-9.]|=.)", "'", str(value))
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;"]', text) else text


headings = json.loads(sys.argv[1])
inputs = list(Path("input").glob("*.csv"))
results = run(Path("program.vtl"), Path("structures.json"), inputs, time_period_output_format="natural")
Path("output").mkdir()
for name, result in results.items():
    columns = headings.get(name, list(result.components))
    assert sorted(columns) == sorted(result.components), (name, list(result.components))
    assert not result.data.duplicated(columns[:-1] or None).any(), name
    with open(f"output/{name}.csv", "w", newline="") as file:
        for row in [columns, *result.data[columns].astype(object).values]:
            print(*map(cell, row), sep=",", file=file)
