"""What the server asks of the scorer's process, which alone loads the statistical libraries."""

from collections.abc import Sequence

from app.reports.csa.files import csa_file
from app.statistics.inputs import Options, Wrist


def analysed_file(
    wrists: Sequence[Wrist], options: Options, notes: Sequence[str], extension: str, title: str, provenance: str
) -> bytes:
    from app.statistics.analysis import analyse

    return csa_file(analyse(wrists, options, notes), extension, title, provenance)
