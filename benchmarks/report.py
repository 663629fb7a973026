"""A run's results as tables, charts and JSON."""

import os
import platform
from dataclasses import asdict
from pathlib import Path

import psutil
from matplotlib.figure import Figure as Chart
from rich import box
from rich.console import Console
from rich.table import Table

from benchmarks.plan import Plan
from benchmarks.results import RATIOS, Results
from benchmarks.rig import Rig

CHARTS = {
    "drain": "Draining a backlog",
    "writes": "Single-row updates, 32 writers",
    "shapes": "Draining in other shapes",
    "latency": "From the write to the receiver",
}
_PEERS = ("graphile", "job_per_delivery", "trigger")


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


def print_tables(results: Results, machine: dict[str, object]) -> None:
    figures = Table("Figure", "Median", "Range", "Unit", "Runs", "Lost", "Repeats", box=box.MARKDOWN)
    for name, figure in results.figures.items():
        spread = f"{_number(min(figure.samples))} to {_number(max(figure.samples))}"
        counts = ["" if count is None else str(count) for count in (figure.lost, figure.repeats)]
        figures.add_row(name, _number(figure.median), spread, figure.unit, str(len(figure.samples)), *counts)
    ratios = Table("Ratio", "Measured", "Target", "", box=box.MARKDOWN)
    for name, ratio in results.ratios().items():
        target = RATIOS[name][2]
        ratios.add_row(name, f"{ratio:.2f}", str(target), "met" if ratio >= target else "SHORT")
    console = Console(width=140, highlight=False)
    console.print(", ".join(f"{name} {value}" for name, value in machine.items()), figures, ratios)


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
            color=["#a3a9b5" if any(peer in name for peer in _PEERS) else "#4f5bd5" for name in figures],
        )
        axes.bar_label(bars, [_number(value) for value in medians], padding=4)
        axes.invert_yaxis()
        axes.margins(x=0.12)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set(title=title, xlabel=f"{next(iter(figures.values())).unit}: median and range")
        chart.savefig(folder / f"{group}.png", dpi=110)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"
