import pytest

from benchmarks.coverage import coverage


@pytest.mark.parametrize("design", [(19, 5, 1), (19, 15, 2)], ids=["5 cases", "30 cases"])
def test_the_interval_holds_the_truth_about_as_often_as_it_claims(design):
    ours, taking_pairs_as_independent = coverage(*design, studies=400)
    assert 0.92 <= ours <= 0.995
    assert taking_pairs_as_independent < 0.85
