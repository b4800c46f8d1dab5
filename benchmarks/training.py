"""Each recipe on real images, scored on others. `python -m benchmarks.training [MINUTES]`, for each recipe."""

import sys
import tempfile
from pathlib import Path

from benchmarks.models import NERVE_BLOCKS, command
from benchmarks.timing import show, show_limit


def train(recipe: str, minutes: float, out: Path) -> None:
    given = "--recipe", recipe, "--folds", 1, "--minutes", minutes, "--label", "nerve=1,vessel=2"
    summary, seconds, peak = command("train", NERVE_BLOCKS, "--out", out, *given)
    [run] = summary["runs"]
    show_limit(f"{recipe}: the whole command", seconds, 60 * minutes, "s")
    show(f"{recipe}: on a {summary['hardware']}", f"{run['epochs']:.0f} epochs, {peak:.0f} MB")
    show(f"{recipe}: collapsed structures", str(len(run["collapsed"])), "none", not run["collapsed"])
    show(f"{recipe}: kept as", "int8" if run["int8"] else "float32")
    for key, dice in command("evaluate", out / "model.onnx", NERVE_BLOCKS / "test")[0]["dice"].items():
        show(f"{recipe}: test Dice, {key}", f"{dice:.3f}")


if __name__ == "__main__":
    for name in ("fast", "paper"):
        with tempfile.TemporaryDirectory() as scratch:
            train(name, float(sys.argv[1]) if sys.argv[1:] else 10, Path(scratch))
