"""`connections: auto` and the bandwidth limit, against models of servers and a clock of the test's own."""

import asyncio

import pytest

from mirrorbot.net import pacing
from mirrorbot.net.throttle import Throttle


def connections_against(latency_of, rounds=60, stalled=0.0):
    """The connections in each round, when every reply of a round takes `latency_of(round, connections)`."""
    throttle, now, history = Throttle(None), 0.0, []
    for round in range(rounds):
        history.append(throttle.connections)
        started, now = now, now + latency_of(round, throttle.connections)
        for _ in range(history[-1]):
            throttle.answered(started, now, stalled=stalled if round > 5 else 0, had_queue=True)
    return history


def test_it_grows_from_6_to_16_while_replies_stay_quick():
    history = connections_against(lambda round, connections: 0.04)
    assert history[0] == 6 and set(history[2:]) == {16}


def test_it_backs_off_when_latency_rises_with_the_load():
    history = connections_against(lambda round, connections: 0.04 if round < 5 else 0.03 * connections)
    assert max(history[30:]) <= 6


def test_it_recovers_when_the_pages_are_just_slower():
    assert connections_against(lambda round, connections: 0.01 if round < 5 else 0.6)[-1] == 16


def test_a_hiccup_or_our_own_stall_is_not_the_servers_fault():
    assert set(connections_against(lambda round, connections: 0.9 if round % 10 == 9 else 0.04)[2:]) == {16}
    assert set(connections_against(lambda round, connections: 0.3 if round > 5 else 0.04, stalled=0.26)[2:]) == {16}


def test_a_burst_of_refusals_counts_once_and_one_connection_slows_down():
    throttle = Throttle(None)
    for _ in range(6):
        throttle.refused(started=0, now=1, is_rate_limit=True)
    assert (throttle.connections, throttle.gap) == (3, 0)
    for moment in (2, 3, 4):
        throttle.refused(started=moment, now=moment, is_rate_limit=True)
    assert (throttle.connections, throttle.gap) == (1, 0.1)


def test_a_fixed_number_stays_and_leaves_gaps_instead():
    throttle = Throttle(4)
    throttle.refused(started=0, now=1, is_rate_limit=True)
    assert throttle.connections == 4 and throttle.gap > 0


@pytest.mark.parametrize(("every", "is_rate_limit", "gap"), [(10, True, 0), (1, False, 0.1), (1, True, 3)])
def test_only_a_rate_limit_that_goes_on_refusing_leads_to_long_gaps(every, is_rate_limit, gap):
    throttle = Throttle(None)
    for moment in range(1, 301):
        if moment % every:
            throttle.answered(moment, moment, stalled=0, had_queue=True)
        else:
            throttle.refused(moment, moment, is_rate_limit=is_rate_limit)
    assert throttle.gap == gap


@pytest.mark.parametrize("rate", [2_000, 500_000, 50_000_000])
def test_bandwidth_is_within_five_percent_over_ten_seconds(rate, monkeypatch):
    clock = [100.0]

    async def oversleep(seconds):
        clock[0] += seconds + 0.001

    async def received():
        bandwidth, total = pacing.Bandwidth(rate), 0
        while clock[0] < 110:
            await bandwidth.spend(bandwidth.chunk_size)
            total += bandwidth.chunk_size
        return total

    monkeypatch.setattr(pacing, "monotonic", lambda: clock[0])
    monkeypatch.setattr(pacing.asyncio, "sleep", oversleep)
    assert asyncio.run(received()) == pytest.approx(10 * rate, rel=0.05)
