"""Timing, and printing each figure beside its target."""

import statistics
import time
from collections.abc import Callable, Sequence


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def p95(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def show(name: str, value: str, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"  {name:<58} {value:<34} {target:<14} {verdict}", flush=True)


def show_ratio(name: str, ours: float, peer: float, wanted: float) -> None:
    show(name, f"{ours:.2f} s, peer {peer:.2f} s: {peer / ours:.1f}x", f"{wanted:g}x or more", peer / ours >= wanted)


def show_limit(name: str, value: float, limit: float, unit: str = "ms") -> None:
    show(name, f"{value:,.{2 if value < 10 else 0}f} {unit}", f"under {limit:,g} {unit}", value < limit)
