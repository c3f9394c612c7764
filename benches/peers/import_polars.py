"""Time polars reading one CSV file and summarising it per run. benches/import.rs calls this.

Usage: import_polars.py FILE KEY,KEY VALUE,VALUE
Prints the seconds of its fastest engine, then the mean of the first value column.
"""

import sys
import time

import polars as pl


def main() -> None:
    path, keys, values = sys.argv[1], sys.argv[2].split(","), sys.argv[3].split(",")
    summaries = [
        getattr(pl.col(value), statistic)().alias(f"{value} {statistic}")
        for value in values
        for statistic in ("mean", "std", "min", "max", "count")
    ]
    seconds = []
    for engine in ("streaming", "in-memory", "streaming"):
        start = time.perf_counter()
        table = pl.scan_csv(path).group_by(keys).agg(summaries).collect(engine=engine)
        seconds.append(time.perf_counter() - start)
    means, counts = table[f"{values[0]} mean"], table[f"{values[0]} count"]
    print(min(seconds), (means * counts).sum() / counts.sum())


if __name__ == "__main__":
    main()
