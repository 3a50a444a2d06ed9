"""Tables of measurements."""

import pytest

import featc
from featc import FeatError


def test_parse_grouped_measurements(write_file):
    distances = featc.measurements(
        write_file("m.tsv", "a\tb\tdistance\np\tt\t1,200\np\tk\t950\nt\tk\t12,000\n")
    ).distances
    assert distances[0].tolist() == [0, 1200, 950]
    with pytest.raises(FeatError, match=r"m\.tsv:2:5: error: `1,200` is ambiguous"):
        featc.measurements(write_file("m.tsv", "distance\tp\tt\np\t0\t1,200\nt\t1,200\t0\n"))


def test_refuse_malformed_first_measurement(write_file):
    with pytest.raises(FeatError, match=r"`0\.3\*` is not a number"):
        featc.measurements(write_file("m.tsv", "p\tt\t0.3*\np\tk\t1\nt\tk\t2\n"), "distance")
