"""Packings, designs and the simulation are shown as what they are: instances and evidence."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from certify.language import parse_term
from certify.report import Audit, to_html, to_json, to_markdown, to_text
from certify.sparse.design import certify_design
from certify.sparse.matrix import Matrix
from certify.sparse.packing import find_packing, with_rate
from certify.sparse.results import Experiment, Instances, Series, Simulation, StatedBounds
from certify.sparse.risk import with_risk


def design(rows):
    constants = StatedBounds("theorem.proof", parse_term("1/100", {}), parse_term("50", {}))
    return with_risk(certify_design(Matrix("X", rows, 1), 1), constants)


@pytest.fixture(scope="module")
def instances():
    series = (
        Series("bound", "bound", (1, 2), (0.5, 0.1)),
        Series("seen", "simulated", (1, 2), (0.1, 0.01), (0.02, 0.02)),
    )
    simulation = Simulation(7, 100, (Experiment("Tail", "t", "chance", series, True, "It stays below", log_y=True),))
    return Instances((with_rate(find_packing(6, 3, 4), Decimal("0.3")),), design([[2, 0], [0, 4]]), simulation)


def test_every_format_sets_instances_apart_from_proofs(instances, page):
    audit = Audit((), instances)
    for text in (to_text(audit), to_markdown(audit), page(to_html(audit)).text):
        assert "They prove nothing for all d and k." in text
        assert "Evidence, not proof: 100 trials with seed 7." in text
    assert "nan" not in to_html(audit).rpartition("<svg")[2].partition("</svg>")[0]
    assert json.loads(json.dumps(to_json(audit)))["instances"]["simulation"]["passed"]


def test_a_failed_instance_fails_the_audit(instances, sound):
    too_small = replace(instances, packings=(with_rate(instances.packings[0], Decimal(5)),))
    assert Audit((sound,), instances).verdict == "proved"
    assert Audit((sound,), too_small).verdict == "unknown"
    assert "fails for 1 of them" in to_text(Audit((sound,), too_small))


def test_a_packing_is_called_largest_only_when_it_meets_the_bound(instances):
    (packing,) = instances.packings
    assert "4 words. No packing has more." in to_text(packing)
    assert "The largest packing has 4 to 5." in to_text(replace(packing, upper=5))
    assert to_json(packing)["words"] == [list(word) for word in packing.words] and to_json(packing)["upper"] == 4


def test_a_design_gives_enclosures_and_risk_bounds(instances):
    data = to_json(instances.design)
    for key, value in (("kappa_minus", 2), ("kappa_plus", 8)):
        assert Decimal(data[key][0]) <= value <= Decimal(data[key][1])
    assert f"lies between {data['risk']['low']} and {data['risk']['high']}." in to_text(instances.design)


def test_dependent_columns_are_shown_and_the_lower_bound_is_empty():
    text = to_text(design([[1, 2], [3, 6]]))
    assert "The lower bound is empty." in text and "lies between" not in text
    assert "2*[column 1] - 1*[column 2] = 0" in text or "- 2*[column 1] + 1*[column 2] = 0" in text
