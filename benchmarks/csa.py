"""`sonaccord csa` against a plain statsmodels script: python -m benchmarks.csa"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.timing import median_seconds, show, show_limit, show_ratio

REFERENCE = Path(__file__).parents[1] / "tests/reference/carpal-tunnel.csv"
COMMAND = Path(sys.executable).with_name("sonaccord")


def simulated_table(path: Path, wrists: int) -> Path:
    """Every tenth subject has two wrists."""
    random = np.random.default_rng(7)
    lines = ["subject,side,diagnosis,age,sex,height_cm,weight_kg,csa_1,csa_2,csa_3,csa_pronator,csa_ai"]
    for subject in range(wrists):
        age, male = random.integers(20, 85), random.random() < 0.4
        height = random.normal(167 + 13 * male, 6)
        ill = random.random() < expit((age - 52) / 30 - (height - 172) / 25)
        person = f"{ill:d},{age},{'FM'[male]},{height:.0f},{random.normal(height - 95, 9):.0f}"
        for side in "LR"[: 1 + (subject % 10 == 0)]:
            area = random.lognormal(np.log(13 if ill else 9), 0.22)
            areas = [*area * random.lognormal(0, 0.05, 3), random.lognormal(2, 0.13), area * random.lognormal(0, 0.11)]
            lines.append(f"S{subject},{side},{person}," + ",".join(f"{value:.1f}" for value in areas))
    path.write_text("\n".join(lines[: wrists + 1]))
    return path


def plain_script(table: str) -> None:
    """Only the two prespecified models, refitted without each subject: a small part of what the command does."""
    import pandas as pd
    import statsmodels.api as sm

    data = pd.read_csv(table)
    data["csa"] = data[["csa_1", "csa_2", "csa_3"]].mean(axis=1)
    q1, q3 = data.csa.quantile([0.25, 0.75])
    data = data[data.csa.between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))]
    y, subjects, results = data.diagnosis.to_numpy(), pd.factorize(data.subject)[0], {}
    for name, area in (("manual", "csa"), ("ai", "csa_ai")):
        x, probabilities = sm.add_constant(data[[area, "height_cm"]].to_numpy()), np.zeros(len(y))
        for subject in range(subjects.max() + 1):
            rest = subjects != subject
            weights = (rest.sum() / (2 * np.bincount(y[rest])))[y[rest]]
            fit = sm.GLM(y[rest], x[rest], sm.families.Binomial(), var_weights=weights).fit()
            probabilities[~rest] = fit.predict(x[~rest])
        results[name] = probabilities.tolist()
    print(json.dumps(results))


def compare(name: str, table: Path, limit: float, wanted: float | None) -> None:
    def run(*command: object) -> dict:
        return json.loads(subprocess.run([*map(str, command)], capture_output=True, check=True).stdout)

    print(name)
    start = time.perf_counter()
    expected = run(sys.executable, "-m", "benchmarks.csa", table)
    peer = time.perf_counter() - start
    found = run(COMMAND, "csa", table, "--json")
    ours = median_seconds(lambda: run(COMMAND, "csa", table, "--json"), 3)
    show_limit("sonaccord csa --json", ours, limit, "s")
    if wanted:
        show_ratio("against the plain script", ours, peer, wanted)
    else:
        show("against the plain script", f"{ours:.2f} s, peer {peer:.2f} s: {peer / ours:.1f}x")
    gap = max(
        np.abs(np.subtract(list(found[arm]["leave_one_subject_out"]["probabilities"].values()), values)).max()
        for arm, values in expected.items()
    )
    show("largest difference in a left-out probability", f"{gap:.0e}", "under 1e-6", bool(gap < 1e-6))


def main() -> None:
    compare("The reference table, 56 wrists", REFERENCE, 3, None)
    with tempfile.TemporaryDirectory() as folder:
        compare("5,000 simulated wrists", simulated_table(Path(folder) / "wrists.csv", 5000), 15, 5)


if __name__ == "__main__":
    plain_script(sys.argv[1]) if sys.argv[1:] else main()
