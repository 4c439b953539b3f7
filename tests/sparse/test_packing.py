"""Packings as users ask for them. Known sizes are from the published tables of constant-weight codes, as recalled."""

import json
from decimal import Decimal
from itertools import combinations
from math import comb
from random import Random

import pytest
import z3

from certify.kernel.finite import check_packing
from certify.kernel.finite.bounds import upper_bound
from certify.language.errors import InputError
from certify.sparse import work
from certify.sparse.algebraic import linear_slice
from certify.sparse.bounds import least_bound
from certify.sparse.groups import generate, random_group
from certify.sparse.packing import find_packing, with_rate
from certify.sparse.smt import z3_verifies
from certify.sparse.words import Shape, all_words

OPTIMA = {
    4: [(6, 3, 4), (7, 3, 7), (8, 3, 8), (9, 3, 12), (8, 4, 14), (9, 4, 18), (10, 4, 30), (10, 5, 36), (12, 6, 132)],
    6: [(10, 4, 5), (10, 5, 6), (11, 5, 11), (12, 4, 9), (12, 6, 22), (13, 4, 13), (16, 4, 20), (16, 6, 112)],
}
OPTIMA[4] += [(16, 4, 140), (11, 5, 66), (12, 4, 51), (13, 4, 65), (14, 4, 91), (27, 3, 117), (20, 17, 60)]
OPTIMA[6] += [(15, 5, 42), (17, 5, 68), (21, 4, 31)]
OPTIMA[8] = [(16, 8, 30), (22, 6, 77), (23, 7, 253)]
OPTIMA[32] = [(64, 32, 126)]


@pytest.fixture(autouse=True)
def no_clock(monkeypatch):
    monkeypatch.setattr(work, "LEAST_PATIENCE", 1e9)


def least_distance(words):
    return min((len({*a} ^ {*b}) for a, b in combinations(words, 2)), default=float("inf"))


@pytest.mark.parametrize(("distance", "d", "k", "size"), [(h, *case) for h in OPTIMA for case in OPTIMA[h]])
def test_the_known_optimum_is_found_and_proved(distance, d, k, size):
    packing = find_packing(d, k, distance)
    assert len(packing.words) == packing.upper == packing.z3_words == size
    assert least_distance(packing.words) >= distance
    assert {len(set(word)) for word in packing.words} == {k}
    check_packing(json.loads(json.dumps(packing.certificate)))


@pytest.mark.parametrize(("d", "k", "distance", "size"), [(13, 5, 6, 18), (13, 6, 6, 26), (14, 6, 6, 42)])
def test_the_known_optimum_is_found_below_a_weaker_bound(d, k, distance, size):
    packing = find_packing(d, k, distance, seconds=0.3)
    assert len(packing.words) == size < packing.upper


@pytest.mark.parametrize(("d", "k", "swaps", "size"), [(24, 12, 4, 2576), (16, 8, 3, 150), (24, 8, 4, 759)])
def test_the_published_upper_bound_is_reached(d, k, swaps, size):
    assert least_bound(d, k, swaps).size == size


def test_the_kernel_agrees_with_every_bound_found():
    for d in range(1, 15):
        for k in range(1, d + 1):
            for swaps in range(1, k + 3):
                bound = least_bound(d, k, swaps)
                assert upper_bound(d, k, swaps, bound.proof) == bound.size


@pytest.mark.parametrize(
    ("d", "k", "distance", "size"),
    [(1, 1, None, 1), (5, 5, 4, 1), (9, 3, 50, 1), (8, 4, None, 70), (10, 5, None, 36), (100, 7, 13, 14), (9, 7, 4, 4)],
)
def test_edges_and_the_default_distance(d, k, distance, size):
    assert len(find_packing(d, k, distance).words) == size


@pytest.mark.parametrize(("d", "k", "distance"), [(64, 32, 16), (64, 7, 4), (200, 9, 6), (30, 4, 2), (26, 6, 4)])
def test_a_large_packing_stops_at_the_limit_and_says_so(d, k, distance):
    packing = find_packing(d, k, distance, max_words=200)
    assert len(packing.words) == 200
    assert least_distance(packing.words) >= distance
    assert "limit of 200 words" in packing.notes[0]


@pytest.mark.parametrize(("d", "k", "distance"), [(40, 8, 12), (70, 4, 6), (65, 30, 40), (64, 5, 8)])
def test_a_small_budget_still_gives_a_packing_and_the_same_one(d, k, distance):
    first, second = (find_packing(d, k, distance, seconds=0.1) for _ in range(2))
    assert first.certificate == second.certificate
    assert least_distance(first.words) >= distance


@pytest.mark.parametrize("arguments", [(3, 4), (5, 0), (-1, 1), (5000, 2), (6, 3, 0)])
def test_bad_parameters_are_refused(arguments):
    with pytest.raises(InputError):
        find_packing(*arguments)


def test_the_rate_enters_the_certificate_only_if_it_holds():
    packing = find_packing(6, 3, 4)
    assert check_packing(with_rate(packing, Decimal("0.66")).certificate)[-1] == "log(4) >= 0.66*3*log(6/3)"
    failed = with_rate(packing, Decimal("0.67"))
    assert not failed.large_enough
    assert "c1" not in failed.certificate


def test_z3_agrees_with_comparing_every_pair():
    rng = Random(0)
    for _ in range(25):
        d = rng.randint(4, 40)
        k = rng.randint(1, d - 1)
        words = [rng.sample(range(d), k) for _ in range(rng.choice((2, 5, 40)))]
        distance = least_distance(words)
        assert not z3_verifies(words, d, k, distance + 1)
        assert distance == 0 or z3_verifies(words, d, k, distance)
    assert not z3_verifies([[0, 1, 2], [3, 4]], 6, 3, 2)


def test_all_words_are_listed_in_order():
    for d, k in [(1, 1), (7, 3), (9, 9), (64, 2)]:
        assert all_words(d, k).tolist() == sorted(sum(1 << p for p in word) for word in combinations(range(d), k))


@pytest.mark.parametrize("k", [7, 8])
def test_a_linear_slice_is_a_code(k):
    masks = linear_slice(Shape(32, k, 4), 300, work.Work(1))
    assert {mask.bit_count() for mask in masks} == {k}
    assert 100 < len(masks) <= comb(32, k)
    assert min((a ^ b).bit_count() for a, b in combinations(masks, 2)) >= 8


def test_random_groups_are_groups_on_the_points():
    rng = Random(0)
    groups = [(n, random_group(n, 200, rng, work.Work(1))) for n in range(4, 65) for _ in range(4)]
    assert sum(group is not None for _, group in groups) > 60
    for n, group in groups:
        if group:
            assert all(sorted(g) == list(range(n)) for g in group)
            assert set(generate(group[-3:], n)) <= set(group)


def test_z3_does_not_reject_a_packing_by_giving_no_answer(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda _: z3.unknown)
    packing = find_packing(7, 3, 4)
    assert (len(packing.words), packing.z3_words) == (7, 0)
    assert "z3 gave no answer" in packing.notes[0]
