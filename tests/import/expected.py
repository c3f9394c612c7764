"""Check `simwarden inspect` against a folder of toolkit output and its EXPECTED.tsv.

Usage: expected.py SIMWARDEN FOLDER
"""

import csv
import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any


def faults(row: dict[str, str], found: dict[str, Any]) -> list[str]:
    """How what was found differs from one row of EXPECTED.tsv."""
    recorded = {int(steps): runs for steps, runs in found["recorded_steps"].items()}
    fewest, most = min(recorded), max(recorded)
    metrics = {metric["name"]: metric for metric in found["metrics"]}
    # The table lists neither the places of a vector nor an event log's times as metrics.
    listed = [
        name
        for name in metrics
        if not (name.endswith("]") and name.rpartition("[")[0] in metrics)
        and not (name == "time" and row["format"] == "ixa-report")
    ]
    wanted = row["mean_metric"]
    metric = metrics.get(wanted) or metrics.get(f"agent.{wanted}") or {}
    pairs = {
        "runs": (int(row["runs"]), found["runs"]),
        "recorded steps": (
            row["recorded_steps_per_run(steps x runs)"],
            f"{most}x{found['runs']}" if fewest == most else f"{fewest}..{most}",
        ),
        "run steps": (
            int(row["total_run_steps"]),
            sum(steps * runs for steps, runs in recorded.items()),
        ),
        "step range": (row["step_range"] or "0..0", "{:g}..{:g}".format(*found["step_range"])),
        "parameters": (json.loads(row["parameters"]), found["parameters"]),
        "metrics": (json.loads(row["metrics"]), listed),
        "values": (int(row["n_values"]), metric.get("count")),
        # The Repast sample is deterministic, so its runs are rightly reported as copies.
        "doubts": ([], [doubt for doubt in found["doubts"] if "is a copy of" not in doubt]),
    }
    wrong = [f"{what}: expected {a}, found {b}" for what, (a, b) in pairs.items() if a != b]
    mean = metric.get("mean")
    if mean is None or not math.isclose(mean, float(row["mean"]), rel_tol=1e-12):
        wrong.append(f"mean: expected {row['mean']}, found {mean}")
    return wrong


def main() -> int:
    simwarden, folder = sys.argv[1], Path(sys.argv[2])
    with open(folder / "EXPECTED.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    right = 0
    for row in rows:
        command = [simwarden, "inspect", "--json", str(folder / row["file"])]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        wrong = [done.stderr] if done.returncode else faults(row, json.loads(done.stdout))
        right += not wrong
        for fault in wrong:
            print(f"{row['file']}: {fault}")
    print(f"{right} of {len(rows)} rows are right")
    return 0 if rows and right == len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
