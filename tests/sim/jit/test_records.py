import copy
from typing import Annotated, Literal

import msgspec
import numpy as np
import pytest
from numba.core.errors import NumbaError

from sim.jit import (
    Array,
    Float32,
    Int32,
    Record,
    Scratch,
    State,
    Table,
    call_with_room,
    kernel,
    part_of,
    prefetch,
    push,
    raw_scratch,
    scratch,
)
from sim.jit.layout import layout_of
from sim.jit.tables import TableFullError
from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3


class Tuning(msgspec.Struct, frozen=True):
    gain: float = 2.0
    points: Annotated[tuple[tuple[float, float], ...], msgspec.Meta(max_length=3)] = ()


class Item(Record):
    flag: bool
    pose: Transform
    small: Int32
    narrow: Float32
    mode: Literal["off", "slow", "fast"]
    corners: Array[Vec3, Literal[2]]


class Inner(Record):
    numbers: Table[Int32]


class Root(Record):
    tuning: Tuning
    items: Table[Item]
    inner: Inner
    total: float
    working: Scratch[Table[float]]


POSE = Transform(Vec3(1.0, 2.0, 3.0), Quat(0.0, 0.6, 0.0, 0.8))


@kernel
def use_every_field(root: Root) -> None:
    item = root.items[0]
    root.items[1] = item
    item.flag, item.small, item.narrow = not item.flag, item.small + 1, 0.1
    item.corners[1] = item.pose @ Vec3(1.0, 0.0, 0.0)
    item.pose = item.pose * item.pose
    if item.mode == "slow" and item.mode != "off":
        item.mode = "fast"
    stack = scratch(float, 4)
    for i in range(len(root.tuning.points)):
        stack[i + 1] = root.tuning.points[i][1] * root.tuning.gain
    tail = part_of(stack, 1, 3)
    root.total = stack[0] + tail[0] + tail[1] + len(tail)


@kernel
def count_up(root: Root, limit: int) -> None:
    numbers = root.inner.numbers
    while len(numbers) < limit:
        row = push(numbers)
        numbers[row] += row


def filled_root():
    root = Root()
    root.tuning = Tuning(points=((0.0, 5.0), (1.0, 7.0)))
    item = root.items[root.items.add(2)]
    item.pose, item.small, item.mode = POSE, 41, "slow"
    return root


def test_kernels_and_python_see_the_same_fields():
    root = filled_root()
    use_every_field(root)
    first, second = root.items[0], root.items[1]
    assert (first.flag, first.small, first.narrow, first.mode) == (
        True,
        42,
        np.float32(0.1),
        "fast",
    )
    assert first.corners[1] == POSE @ Vec3(1.0, 0.0, 0.0)
    assert first.pose == POSE * POSE
    assert (second.pose, second.small, second.mode) == (POSE, 41, "slow")
    assert root.total == 2 * 5 + 2 * 7 + 3
    assert root.items.array["small"].tolist() == [42, 41]
    assert root.tuning == Tuning(points=((0.0, 5.0), (1.0, 7.0)))


def test_a_kernel_leaves_the_same_bytes_as_its_python():
    compiled, interpreted = filled_root(), filled_root()
    use_every_field(compiled)
    use_every_field.function(interpreted)
    assert State(compiled).save() == State(interpreted).save()


def test_a_full_table_grows_and_the_kernel_goes_on():
    root = Root()
    with pytest.raises(TableFullError):
        count_up(root, 100)
    call_with_room(count_up, root, 100)
    assert root.inner.numbers.array.tolist() == list(range(100))


def test_pushed_rows_are_zero_whatever_lay_there():
    root = Root()
    call_with_room(count_up, root, 5)
    root.inner.numbers.count = 0
    count_up(root, 5)
    assert root.inner.numbers.array.tolist() == [0, 1, 2, 3, 4]


def test_a_row_follows_its_table_as_that_grows():
    root = filled_root()
    row = root.items[0]
    root.items.make_room(10_000)
    row.small = 7
    assert root.items[0].small == 7


@kernel
def pass_through_the_stack(root: Root, one: int, other: int) -> float:
    prefetch(root.items)
    zeroed, raw = scratch(Item, 2), raw_scratch(Item, 2)
    raw[one].small = 3
    raw[other].small = zeroed[one].small + 4
    root.items[one].small = raw[one].small
    root.items[other] = root.items[0]
    return root.items[one].small + root.items[one].pose.position.x


@pytest.mark.parametrize(("one", "other", "expected"), [(1, 0, 3), (1, 1, 42), (0, 0, 5)])
def test_records_on_the_stack_and_rows_that_turn_out_to_be_the_same(one, other, expected):
    assert pass_through_the_stack(filled_root(), one, other) == expected
    assert pass_through_the_stack.function(filled_root(), one, other) == expected


def test_state_ignores_capacity_scratch_and_dead_rows():
    tight, roomy = filled_root(), filled_root()
    roomy.items[roomy.items.add(50) + 3].small = 9
    roomy.items.delete(2, 50)
    roomy.working[roomy.working.add()] = 1.0
    assert State(tight).digest() == State(roomy).digest()
    roomy.items[1].flag = True
    assert State(tight).digest() != State(roomy).digest()


def test_a_shorter_list_of_parameters_leaves_nothing_behind():
    first, second = filled_root(), filled_root()
    first.tuning = Tuning(points=((1.0, 1.0),) * 3)
    first.tuning = second.tuning
    assert State(first).digest() == State(second).digest()


def test_state_restores_into_a_new_record():
    root, other = filled_root(), Root()
    call_with_room(count_up, root, 9)
    State(other).load(State(root).save())
    assert State(other).digest() == State(root).digest()
    use_every_field(other)
    assert (other.items[0].small, root.items[0].small) == (42, 41)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("small", 1.5, TypeError),
        ("small", 2**40, ValueError),
        ("mode", "fats", ValueError),
        ("smal", 1, AttributeError),
        ("corners", [], TypeError),
        ("pose", (1.0, 2.0, 3.0), TypeError),
    ],
)
def test_python_cannot_store_what_does_not_fit(name, value, error):
    item = filled_root().items[0]
    with pytest.raises(error):
        setattr(item, name, value)
    assert (item.small, item.mode, item.pose) == (41, "slow", POSE)


def test_python_cannot_replace_a_table_overfill_a_list_or_leave_its_rows():
    root = filled_root()
    with pytest.raises(TypeError):
        root.items = 0
    with pytest.raises(TypeError):
        root.inner = Inner()
    with pytest.raises(ValueError, match="room for 3"):
        root.tuning = Tuning(points=((0.0, 0.0),) * 4)
    for index in (-1, 2):
        with pytest.raises(IndexError):
            root.items[index]


def test_a_record_cannot_be_copied():
    with pytest.raises(TypeError, match="snapshot"):
        copy.deepcopy(Root())


def test_a_default_value_is_refused():
    with pytest.raises(TypeError, match="mass"):

        class Shadowed(Record):
            mass: float = 1.0


@pytest.mark.parametrize(
    "hint", [bytes, list[int], tuple[Item, Item], tuple[float, ...], Table[Inner]]
)
def test_what_has_no_layout_is_refused(hint):
    with pytest.raises(TypeError):
        layout_of(hint)


def test_classes_of_one_name_do_not_share_a_layout():
    first, second = (type("Twin", (Record,), {"__annotations__": {"x": it}}) for it in (int, float))
    assert layout_of(first).numba_type != layout_of(second).numba_type


@pytest.mark.parametrize("arguments", [(Inner(), 1), (None, 1), (Root(), "1"), (Root(),)])
def test_a_kernel_refuses_other_arguments(arguments):
    with pytest.raises(TypeError):
        count_up(*arguments)


def misspelt_field(root: Root) -> None:
    root.totl = 1.0


def misspelt_choice(root: Root) -> None:
    root.total = 1.0 if root.items[0].mode == "fats" else 0.0


def integer_in_a_vector(root: Root) -> None:
    root.items[0].corners[0] = Vec3(0, 1.0, 0.0)


def allocation(root: Root) -> None:
    root.total = np.zeros(3)[0]


@pytest.mark.parametrize(
    "function", [misspelt_field, misspelt_choice, integer_in_a_vector, allocation]
)
def test_mistakes_in_a_kernel_do_not_compile(function):
    with pytest.raises((NumbaError, TypeError, ValueError)):
        kernel(function).load()
