from pathlib import Path

from app.exchange.table import read_table
from app.statistics.from_table import fields_for, wrists_from
from app.statistics.inputs import Options

REFERENCE = Path(__file__).parents[1] / "reference"


def wrists_in(text, options=None, chosen=None):
    options = options or Options()
    return wrists_from(read_table(text.encode(), "t.csv", fields_for(options), chosen), options)


def reference_wrists(name="carpal-tunnel.csv"):
    return wrists_in((REFERENCE / name).read_text())
