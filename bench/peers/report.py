"""The tables and the chart of docs/performance.md.

usage: report.py CHART.svg RESULTS.json...
"""

import json
import sys
from pathlib import Path
from statistics import median
from typing import Any

from contest import is_int8, is_ours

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


def ratio(times: dict[str, list[float]], peer: str, ours: str) -> float:
    """The median of the peer's time over ours, in the rounds that both ran."""
    return median(a / b for a, b in zip(times[peer], times[ours], strict=False))


def best_peer(times: dict[str, list[float]], int8: bool) -> str:
    peers = [name for name in times if not is_ours(name) and is_int8(name) == int8]
    return min(peers, key=lambda name: ratio(times, name, "voxleak"))


def ratio_cell(row: Rows, ours: str, int8: bool) -> str:
    times = row["times"]
    cell = f"{ratio(times, best_peer(times, int8), ours):.2f}x"
    if ours == "voxleak" and "peak" in row:
        share = row["operations"] * 1e-9 / median(times[ours]) / median(row["peak"])
        cell += f", {share:.0%} of peak"
    return cell


def memory_cell(rows: Rows) -> str:
    return f"{rows['memory']['bytes'] / 2**20:.0f} MiB" if "memory" in rows else ""


def corpus_cell(rows: Rows) -> str:
    if "corpus" not in rows:
        return ""
    ours, loop = median(rows["corpus"]["embed"]), median(rows["corpus"]["loop"])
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


def print_times(results: dict[str, Rows]) -> None:
    usual = [rows["usual"]["times"] for rows in results.values()]
    lines = [[name] + [f"{1e3 * median(times[name]):.0f}" for times in usual] for name in usual[0]]
    print_table(["8 s, ms", *results], lines)

    lines = []
    for title, race, _, _ in [ratio for ratio in RATIOS if ratio[1] != "usual"]:
        cells = []
        for times in [rows[race]["times"] if race in rows else None for rows in results.values()]:
            names = ["voxleak", best_peer(times, False)] if times else []
            cells.append(", ".join(f"{n} {1e3 * median(times[n]):.0f}" for n in names if times))
        lines.append([title, *cells])
    print_table(["ms", *results], lines)


def chart(results: dict[str, Rows]) -> str:
    """For each model, bars of the time on 8 s as a share of the fastest float peer's."""
    left, width, step = 190, 380, 20
    parts, y = [], 10
    for model, rows in results.items():
        times = rows["usual"]["times"]
        names = [best_peer(times, False), best_peer(times, True), *filter(is_ours, times)]
        longest = max(median(times[name]) for name in names)
        y += step
        title = f"{model} ({rows['weights']} weights), 8 s of audio"
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        for name in names:
            y += step
            seconds = median(times[name])
            length = width * seconds / longest
            colour = "#0072b2" if is_ours(name) else "#999"
            parts += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<rect x="{left}" y="{y - 12}" width="{length:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{left + length + 6:.0f}" y="{y}">{1e3 * seconds:.0f} ms</text>',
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
