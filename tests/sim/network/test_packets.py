import contextlib

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.network.messages import Fact, Hello, Request, message_bytes, message_from
from sim.network.packets import (
    Inputs,
    Update,
    as_sent,
    inputs_bytes,
    inputs_from,
    update_bytes,
    update_from,
)
from sim.network.packing import PacketError, coarse_bytes, packed_coarsely
from sim.network.states import STATE, difference, sizes
from sim.vehicle import Commands

QUICK = settings(max_examples=300, deadline=None, derandomize=True, database=None)
pedals, levers, words = st.floats(0, 1), st.floats(-1, 1), st.integers(0, 2**32 - 1)
commands = st.builds(
    Commands,
    pedals,
    pedals,
    pedals,
    levers,
    pedals,
    st.booleans(),
    st.integers(-3, 8),
    levers,
    levers,
)


@st.composite
def states(draw, most):
    random, rows = np.random.default_rng(draw(words)), np.zeros(draw(st.integers(0, most)), STATE)
    rows["id"] = random.integers(1, draw(st.sampled_from([2, 500, 2**24])), len(rows))
    for name, sizes_ in ("position", [0, 1, 1e4]), ("velocity", [0, 1, 300]), ("spin", [0, 50]):
        rows[name] = random.normal(size=(len(rows), 3)) * draw(st.sampled_from(sizes_))
    turns = random.normal(size=(len(rows), 4)) * draw(
        st.sampled_from([1, (0, 0, 0, 1), (1, 1, 0, 0)])
    )
    rows["rotation"] = turns / sizes(turns)[:, None]
    return rows


inputs = st.builds(
    Inputs, st.integers(0, 255), words, words, words, st.tuples(commands, commands), states(12)
)
updates = st.builds(
    Update,
    st.integers(0, 255),
    words,
    words,
    st.integers(-(2**31), 2**31 - 1),
    st.dictionaries(words, commands, max_size=3),
    st.tuples(words),
    states(3),
    states(5),
    states(30),
)


@QUICK
@given(inputs)
def test_inputs_come_back_within_a_step_of_each_control(sent):
    read = inputs_from(inputs_bytes(sent))
    assert read[:4] == sent[:4] and len(read.claims) == len(sent.claims)
    for before, after in zip(sent.commands, read.commands, strict=True):
        assert after == as_sent(before) == as_sent(after)
        assert abs(after.steer - before.steer) < 0.004 and abs(after.brake - before.brake) < 0.002
        assert after.automatic or after.gear_request == before.gear_request


@QUICK
@given(updates)
def test_states_come_back_within_their_slack(sent):
    read = update_from(update_bytes(sent))
    assert read[:4] == sent[:4] and read.refused == sent.refused
    for before, after in zip(sent[6:], read[6:], strict=True):
        assert after["id"].tolist() == before["id"].tolist()
        assert (sizes(difference(after, before)) <= after["slack"])[:, :2].all()
    assert (sizes(difference(read.coarse, sent.coarse)) <= read.coarse["slack"] + 1e-6).all()
    assert (sizes(read.coarse["position"] - sent.coarse["position"]) < 0.0035).all()
    assert len(packed_coarsely(sent.coarse)) <= 25 + coarse_bytes(sent.coarse) * len(sent.coarse)


def parse(data):
    """Whatever is not refused is safe to give to a scene."""
    for parser in inputs_from, update_from:
        try:
            packet = parser(data)
        except PacketError:
            continue
        for part in packet:
            if isinstance(part, np.ndarray):
                assert all(np.all(abs(part[it]) <= 1e9) for it in ("position", "velocity", "spin"))
                assert sizes(part["rotation"]) == pytest.approx(np.ones(len(part)))
        for it in packet.commands if isinstance(packet, Inputs) else packet.controls.values():
            assert it.changed() == it


@QUICK
@given(st.sampled_from([b"", b"\1", b"\2"]), st.binary(max_size=200))
def test_any_bytes_are_parsed_or_refused(kind, rest):
    parse(kind + rest)
    for kinds in Request, Fact:
        with pytest.raises(PacketError):
            message_from(rest, kinds)


@QUICK
@given(st.one_of(inputs.map(inputs_bytes), updates.map(update_bytes)), words)
def test_damaged_packets_are_parsed_or_refused(packet, seed):
    random = np.random.default_rng(seed)
    for _ in range(8):
        data = np.frombuffer(packet, np.uint8).copy()
        places = random.integers(len(data), size=random.integers(1, 6))
        data[places] = random.choice([0, 127, 128, 255, random.integers(256)], len(places))
        parse(data.tobytes())
    for wrong in packet[: random.integers(len(packet))], packet + b"\0", packet + bytes(2000):
        for parser in inputs_from, update_from:
            with pytest.raises(PacketError):
                parser(wrong)


WORDS = st.sampled_from(
    ["type", "Hello", "Added", "spec", "id", "shapes", "a - at `$[3]", "protocol"]
)
TREES = st.recursive(
    WORDS | st.integers(-(2**63), 2**63 - 1) | st.floats() | st.binary(max_size=4) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
)


@QUICK
@given(WORDS, st.dictionaries(WORDS, TREES, max_size=3))
def test_any_well_formed_data_is_a_message_or_is_refused(kind, fields):
    for kinds in Request, Fact:
        with contextlib.suppress(PacketError):
            assert isinstance(
                message_from(msgspec.msgpack.encode(fields | {"type": kind}), kinds), kinds
            )


def test_a_message_comes_back_and_deep_nesting_is_refused():
    assert message_from(message_bytes(Hello(1, "é")), Request) == Hello(1, "é")
    with pytest.raises(PacketError):
        message_from(b"\x91" * 100_000, Request)
