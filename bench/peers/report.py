"""The tables and the chart of docs/performance.md.

usage: report.py CHART.svg RESULTS.json...
"""

import json
import sys
from pathlib import Path
from statistics import mean, median
from typing import Any

from contest import Round, is_int8, is_ours

Rows = dict[str, Any]

# A title, the race, our runtime, and whether it meets the int8 peers.
RATIOS = [
    ("fp32, 8 s", "usual", "voxleak", False),
    ("fp32, 30 s (W-NT 20 s)", "long", "voxleak", False),
    ("fp32, 3 s", "short", "voxleak", False),
    ("fp32, 8 s, one thread", "single", "voxleak", False),
    ("int16, 8 s, against fp32 peers", "usual", "voxleak-int16", False),
    ("int8, 8 s, against fp32 peers", "usual", "voxleak-int8", False),
    ("int8, 8 s, against int8 peers", "usual", "voxleak-int8", True),
    ("Start to first embedding, 3 s", "start", "voxleak", False),
]


def runtimes(rounds: list[Round]) -> list[str]:
    return list(dict.fromkeys(name for each in rounds for name in each["times"]))


def seconds(rounds: list[Round], runtime: str) -> float:
    return median(each["times"][runtime] for each in rounds if runtime in each["times"])


def ratio(rounds: list[Round], slow: str, fast: str) -> float:
    """The median of one time over the other, in the rounds that have both."""
    times = [each["times"] for each in rounds if slow in each["times"]]
    return median(each[slow] / each[fast] for each in times)


def best_peer(rounds: list[Round], int8: bool, ours: str = "voxleak") -> str:
    peers = [name for name in runtimes(rounds) if not is_ours(name) and is_int8(name) == int8]
    return min(peers, key=lambda name: ratio(rounds, name, ours))


def ratio_cell(row: Rows, ours: str, int8: bool) -> str:
    rounds = row["rounds"]
    cell = f"{ratio(rounds, best_peer(rounds, int8, ours), ours):.2f}x"
    if ours == "voxleak" and "operations" in row:
        possible = median(each["times"][ours] * mean(each["peaks"]) for each in rounds)
        cell += f", {row['operations'] / possible:.0%} of peak"
    return cell


def memory_cell(rows: Rows) -> str:
    return f"{rows['memory']['bytes'] / 2**20:.0f} MiB" if "memory" in rows else ""


def corpus_cell(rows: Rows) -> str:
    if "corpus" not in rows:
        return ""
    rounds = rows["corpus"]["rounds"]
    ours = ratio(rounds, "one", "all")
    loop = median(mean(each["peaks"]) / mean(each["single_peaks"]) for each in rounds)
    return f"{ours / loop:.0%} ({ours:.2f}x of {loop:.2f}x)"


def print_table(header: list[str], lines: list[list[str]]) -> None:
    for cells in [header, ["---"] * len(header), *lines]:
        print(f"| {' | '.join(cells)} |")
    print()


def print_ratios(results: dict[str, Rows]) -> None:
    lines = [["Weights"] + [rows["weights"] for rows in results.values()]]
    for title, race, ours, int8 in RATIOS:
        cells = [ratio_cell(r[race], ours, int8) if race in r else "" for r in results.values()]
        lines.append([title, *cells])
    lines.append(["Memory beyond the weights, 30 s", *map(memory_cell, results.values())])
    lines.append(["Speed-up on 100 files, of the bare loop's", *map(corpus_cell, results.values())])
    print_table(["", *results], lines)


def duel_cell(rounds: list[Round]) -> str:
    names = ["voxleak", best_peer(rounds, int8=False)]
    return ", ".join(f"{name} {1e3 * seconds(rounds, name):.0f}" for name in names)


def print_times(results: dict[str, Rows]) -> None:
    usual = [rows["usual"]["rounds"] for rows in results.values()]
    priced = {model: rows["distance"] for model, rows in results.items() if rows.get("distance")}
    lines = [
        [name]
        + [f"{1e3 * seconds(r, name):.0f}" if name in runtimes(r) else "" for r in usual]
        + [distances.get(name, "") for distances in priced.values()]
        for name in runtimes([each for rounds in usual for each in rounds])
    ]
    print_table(["8 s, ms", *results, *(f"{model}, from fp32" for model in priced)], lines)
    lines = [
        [title] + [duel_cell(r[race]["rounds"]) if race in r else "" for r in results.values()]
        for title, race, _, _ in RATIOS
        if race != "usual"
    ]
    print_table(["ms", *results], lines)


def chart(results: dict[str, Rows]) -> str:
    """For each model, bars of the time on 8 s as a share of the fastest float peer's."""
    left, width, step = 190, 380, 20
    parts, y = [], 10
    for model, rows in results.items():
        rounds = rows["usual"]["rounds"]
        names = [best_peer(rounds, int8) for int8 in (False, True)]
        names += filter(is_ours, runtimes(rounds))
        longest = max(seconds(rounds, name) for name in names)
        y += step
        title = f"{model} ({rows['weights']} weights), 8 s of audio"
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        for name in names:
            y += step
            time = seconds(rounds, name)
            length = width * time / longest
            colour = "#0072b2" if is_ours(name) else "#999"
            parts += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{left}" y="{y - 12}" width="{length:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{left + length + 6:.0f}" y="{y}">{1e3 * time:.0f} ms</text>',
            ]
        y += step // 2
    size = f'width="{left + width + 80}" height="{y + 10}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def publish(results: dict[str, Rows], chart_path: Path) -> None:
    print_ratios(results)
    print_times(results)
    chart_path.write_text(chart(results))
    print(f"chart: {chart_path}")


if __name__ == "__main__":
    files = [json.loads(Path(path).read_text()) for path in sys.argv[2:]]
    publish({model: rows for file in files for model, rows in file.items()}, Path(sys.argv[1]))
