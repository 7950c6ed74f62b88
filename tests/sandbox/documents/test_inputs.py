import pytest

from sandbox import InputError
from sandbox.documents.inputs_csv import read_inputs
from sandbox.documents.script import Cue, play
from tests.places import SAMPLES

CLEAN = (SAMPLES / "inputs.csv").read_text()
HEADER, BODY = CLEAN.split("\n", 1)


def read(tmp_path, text):
    (tmp_path / "inputs.csv").write_bytes(text.encode())
    return read_inputs(tmp_path / "inputs.csv")


def test_values_hold_from_their_step_on(tmp_path):
    played = dict(play(read(tmp_path, CLEAN).script, 60))
    assert list(played) == [0, 30, 90]
    assert (played[30].throttle, played[30].steer, played[30].automatic) == (1, 0.25, True)
    assert (played[90].brake, played[90].automatic, played[90].gear_request) == (0.5, False, 2)


def test_a_ramp_reaches_its_value_in_equal_steps_and_the_rest_hold():
    played = list(play([Cue(0.0, steer=0.5), Cue(1.0, ramp=0.4, throttle=1.0)], 10))
    assert [(step, it.throttle, it.steer) for step, it in played] == [
        (0, 0, 0.5),
        (10, 0.25, 0.5),
        (11, 0.5, 0.5),
        (12, 0.75, 0.5),
        (13, 1, 0.5),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").upper(),
        "Lap 3, dry, best time\n\n" + CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace(HEADER, "Time (s),Throttle [-],Brake,Steering,Gear"),
        CLEAN.replace("0.8", "80%").replace(",2\n", ",2.0\n"),
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLEAN)


def test_other_columns_are_named_as_ignored(tmp_path):
    assert read(tmp_path, "time,speed,throttle\n0,12,1\n") == ((Cue(0.0, throttle=1.0),), ["speed"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BODY, "no header names a time column"),
        (HEADER, "no rows under the header"),
        (
            CLEAN.replace("throttle", "trottle"),
            "unknown column 'trottle'; did you mean 'throttle'?",
        ),
        (CLEAN.replace("steer", "steer (deg)"), "column 'steer (deg)': its unit can only be"),
        (CLEAN.replace("brake", "Throttle"), "two columns for throttle"),
        (CLEAN.replace("0.8", "80"), "line 2: throttle: 80.0 is outside 0 to 1"),
        (CLEAN.replace("0.8", "nan"), "line 2: throttle: nan is outside"),
        (CLEAN.replace("0.25", "left"), "line 3: steer: 'left' is not a number"),
        (CLEAN.replace("0.25", "0,25"), "line 3: it has 6 values, but the header has 5"),
        (CLEAN.replace("1.5,", "0.2,"), "line 4: time: 0.2 s comes after 0.5 s"),
        (CLEAN.replace("1.5,", ","), "line 4: time: is missing"),
    ],
)
def test_a_mistake_names_its_line_and_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=r"inputs\.csv") as refusal:
        read(tmp_path, text)
    assert message in str(refusal.value)
