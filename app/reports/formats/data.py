"""The report for programs: JSON, and one row per pair."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import numpy as np

from app.agreement.answers import State
from app.agreement.pairs import METRICS
from app.reports.source import Source

PAIR_COLUMNS = [
    *("case", "subject", "region", "structure", "class", "geometry", "comparison"),
    *("rater_a", "rater_b", "state_a", "state_b", *METRICS),
]
Value = str | float | None


def report_json(source: Source) -> bytes:
    return source.report.model_dump_json(indent=1).encode()


def pair_rows(source: Source) -> Iterator[list[Value]]:
    """Every pair that the summaries pool or leave out, then each device and trainee against the consensus."""
    panel, raters = source.scores.panel, source.report.raters
    names = [rater.label for rater in raters]
    for unit in source.scores.units:
        case, target = unit.case, unit.target
        where: list[Value] = [case.key, case.subject, case.region, target.key, target.class_, target.geometry]
        states = [State(state).name.lower() for state in unit.states]
        analysed = np.flatnonzero(unit.states >= State.MISSED).tolist()
        blank = np.full((len(raters), len(raters) + 1), np.nan)
        pairs = _plain(np.stack([unit.pairs.get(metric, blank[:, 1:]) for metric in METRICS], axis=2))
        versus = _plain(np.stack([unit.versus.get(metric, blank)[:, 0] for metric in METRICS], axis=1))
        for a in analysed:
            for b in analysed:
                if b < panel.experts and (b > a or a >= panel.experts) and unit.independent[a, b]:
                    yield [*where, f"{raters[a].kind}-expert", names[a], names[b], states[a], states[b], *pairs[a][b]]
            if a >= panel.experts:
                status = unit.consensus.status
                yield [*where, f"{raters[a].kind}-consensus", names[a], "consensus", states[a], status, *versus[a]]


def pairs_csv(source: Source) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(PAIR_COLUMNS)
    writer.writerows([_inert(value) for value in row] for row in pair_rows(source))
    return text.getvalue().encode()


def _plain(values: np.ndarray) -> list[Any]:
    plain = values.round(7).astype(object)
    plain[np.isnan(values)] = None
    return plain.tolist()


def _inert(value: Value) -> Value:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
