from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.calibration import World, simulate
from sqa_prompts.answers.acceptance import SIGNALS, Signals
from sqa_prompts.calibration.risk import (
    Cut,
    choose_cut,
    crossing_chance,
    curves,
    growth,
    lowest_risk,
    more_answers,
    p_value,
)


def answers(count, right=True, confidence=90, eligible=True):
    return [(Signals(eligible, confidence, 50, 0.5), right)] * count


@pytest.mark.parametrize(("level", "risk"), [(0.05, 0.3), (0.2, 0.5), (0.3, 0.8), (0.001, 0.1)])
def test_the_crossing_chance_is_that_of_all_paths_counted(level, risk):
    paths = np.array([*product((0, 1), repeat=12)])
    crosses = (p_value(paths.cumsum(axis=1), np.arange(1, 13), risk) <= level).any(axis=1)
    chances = np.where(paths, risk, 1 - risk).prod(axis=1)
    assert crossing_chance(level, 12, risk) == pytest.approx(chances[crosses].sum())


def test_59_right_answers_promise_five_percent_however_many_signals_there_are():
    drifted = answers(20, right=False, eligible=False) + answers(20, eligible=False)
    assert choose_cut(curves(answers(58) + drifted, SIGNALS), 0.05, 0.95) is None
    assert choose_cut(curves(answers(59) + drifted, SIGNALS), 0.05, 0.95) == Cut(
        "verdict", 1, 59, 0
    )


def test_too_few_labels_give_the_lowest_risk_and_what_is_lacking():
    found = curves(answers(20), SIGNALS)
    exact = binomtest(0, 20, alternative="less").proportion_ci().high
    assert exact <= lowest_risk(found, 0.95) < exact + 0.001
    assert (more_answers(found, 0.05, 0.95), growth(found, 0.05, 0.95)) == (39, 59 / 20)


def test_more_labels_are_not_held_out_as_a_cure_for_too_many_errors():
    assert growth(curves(answers(16) + answers(4, right=False), SIGNALS), 0.05, 0.95) is None


def test_with_no_eligible_answer_nothing_is_promised():
    found = curves(answers(99, eligible=False), SIGNALS)
    assert choose_cut(found, 0.5, 0.95) is lowest_risk(found, 0.95) is None
    assert more_answers(found, 0.05, 0.95) == 59


def test_the_signal_that_parts_right_from_wrong_is_chosen():
    sure = answers(130) + answers(60, right=False, confidence=40)
    assert choose_cut(curves(sure, SIGNALS), 0.05, 0.95) == Cut("confidence", 90, 130, 0)


def test_fewer_signals_take_fewer_labels():
    labelled = answers(65) + answers(35, right=False, confidence=40)
    assert choose_cut(curves(labelled, SIGNALS), 0.05, 0.95) is None
    assert choose_cut(curves(labelled, ["confidence"]), 0.05, 0.95).accepted == 65


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.builds(
                Signals,
                st.booleans(),
                st.sampled_from([None, 0, 50, 100]),
                st.none() | st.floats(0, 100),
            ),
            st.booleans(),
        )
    )
)
def test_a_cut_counts_the_very_answers_that_it_accepts(labelled):
    for curve in curves(labelled, SIGNALS):
        for cut in map(curve.cut, range(len(curve.thresholds))):
            right = [ok for signals, ok in labelled if signals.reach(cut.signal, cut.threshold)]
            assert (cut.accepted, cut.wrong) == (len(right), right.count(False))


def test_the_promise_holds_in_simulation_where_naive_thresholds_break_it():
    found = simulate(World.named("no signal helps, 5.1% wrong"), 300, trials=400)
    assert found["sqa calibrate"][0] <= 0.05
    assert found["binomial test, uncorrected"][0] > 0.1 and found["observed error"][0] > 0.5


def test_it_does_not_hold_by_accepting_nothing():
    found = simulate(World.named("one signal helps, 15% wrong"), 500, trials=50)
    broken, coverage = found["sqa calibrate"]
    assert broken <= 0.05 and coverage > max(0.3, found["Bonferroni on a grid"][1])
