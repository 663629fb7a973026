"""A run's results as Markdown tables, charts and JSON."""

import os
import platform
from dataclasses import asdict
from pathlib import Path
from statistics import median

import psutil
from matplotlib.figure import Figure as Chart

from benchmarks.plan import Plan, is_peer
from benchmarks.results import LIMITS, RATIOS, Figure, Results
from benchmarks.rig import Rig

CHARTS = {
    "drain": "Draining a backlog",
    "tenants": "Many stores with a few events each",
    "writes": "Single-row updates, 32 writers",
    "shapes": "Draining in other shapes",
    "latency": "From the write to the receiver",
}
COSTS = {
    "seconds": "Seconds",
    "worker_us": "Workers' CPU, µs each",
    "postgres_us": "Postgres's CPU, µs each",
    "worker_mb": "Largest worker, MB",
}


def describe_machine(rig: Rig) -> dict[str, object]:
    ((version, fsync, synchronous_commit, shared_buffers),) = rig.rows("rig.server")
    return {
        "cores": os.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30),
        "system": platform.platform(),
        "python": platform.python_version(),
        "postgres": version.split()[1],
        "fsync": fsync,
        "synchronous_commit": synchronous_commit,
        "shared_buffers": shared_buffers,
    }


def as_document(results: Results, plan: Plan, machine: dict[str, object]) -> dict[str, object]:
    figures = {name: {**asdict(figure), "median": figure.median} for name, figure in results.figures.items()}
    return {"machine": machine, "plan": asdict(plan), "figures": figures, "ratios": results.ratios()}


def as_markdown(results: Results, machine: dict[str, object]) -> str:
    """The ratios and a table for each scenario, as docs/benchmarks.md shows them."""
    parts = [", ".join(f"{name} {value}" for name, value in machine.items())]
    if ratios := results.ratios():
        parts += ["### Ratios", _table([_ratio_row(results, name, value) for name, value in ratios.items()])]
    for scenario in dict.fromkeys(name.partition(".")[0] for name in results.figures):
        rows = [
            _figure_row(name, figure)
            for name, figure in results.figures.items()
            if name.startswith(f"{scenario}.")
        ]
        parts += [f"### `{scenario}`", _table(rows)]
    return "\n\n".join(parts)


def _ratio_row(results: Results, name: str, value: float) -> dict[str, str]:
    above, below, target = RATIOS[name]
    pairs = zip(results.figures[above].samples, results.figures[below].samples, strict=False)
    rounds = [ours / theirs for ours, theirs in pairs]
    return {
        "Ratio": f"`{name}`",
        "Measured": f"{value:.2f}",
        "Round by round": f"{min(rounds):.2f} to {max(rounds):.2f}" if len(rounds) > 1 else "",
        "Target": "" if target is None else f"{target}: {'met' if value >= target else 'short'}",
    }


def _figure_row(name: str, figure: Figure) -> dict[str, str]:
    samples, limit = figure.samples, LIMITS.get(name)
    return {
        "Case": name.partition(".")[2].replace("_", " "),
        "Median": f"{_number(figure.median)} {figure.unit}",
        "Range": f"{_number(min(samples))} to {_number(max(samples))}" if len(samples) > 1 else "",
        "Runs": str(len(samples)),
        "At most": f"{limit:,}: {'met' if figure.median <= limit else 'missed'}" if limit else "",
        **{COSTS[kind]: _number(median(values)) for kind, values in figure.costs.items()},
        "Lost": "" if figure.lost is None else f"{figure.lost:,}",
        "Repeats": "" if figure.repeats is None else f"{figure.repeats:,}",
    }


def _table(rows: list[dict[str, str]]) -> str:
    """Columns that are empty in every row are left out."""
    headings = dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row)
    used = [heading for heading in headings if any(row.get(heading) for row in rows)]
    lines = [used, ["---"] * len(used), *([row.get(heading, "") for heading in used] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def draw_charts(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for group, title in CHARTS.items():
        figures = {
            name.partition(".")[2]: f for name, f in results.figures.items() if name.startswith(f"{group}.")
        }
        if not figures:
            continue
        chart = Chart(figsize=(7.5, 1.1 + 0.38 * len(figures)), layout="constrained")
        axes = chart.subplots()
        medians = [figure.median for figure in figures.values()]
        bars = axes.barh(
            [name.replace("_", " ") for name in figures],
            medians,
            xerr=[
                [figure.median - min(figure.samples) for figure in figures.values()],
                [max(figure.samples) - figure.median for figure in figures.values()],
            ],
            color=["#a3a9b5" if is_peer(name) else "#4f5bd5" for name in figures],
        )
        axes.bar_label(bars, [_number(value) for value in medians], padding=4)
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set(title=title, xlabel=f"{next(iter(figures.values())).unit}: median and range")
        chart.savefig(folder / f"{group}.png", dpi=110)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
