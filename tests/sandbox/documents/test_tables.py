import pytest

from sandbox import InputError
from sandbox.documents.tables import peek_table, read_table

BODY = "1000,110.5\n2000,159.25\n3000,195\n"
ROWS = [[1000, 110.5], [2000, 159.25], [3000, 195]]
EUROPEAN = BODY.replace(",", ";").replace(".", ",")


def read(tmp_path, text):
    (tmp_path / "it.csv").write_bytes(text.encode())
    table = read_table(tmp_path / "it.csv")
    assert peek_table(tmp_path / "it.csv") == table
    return table.header, table.numbers([0, 1])[0].tolist()


@pytest.mark.parametrize(
    ("text", "header"),
    [
        (BODY, []),
        ("\ufeff" + BODY.replace("\n", "\r\n"), []),
        (EUROPEAN, []),
        (EUROPEAN.replace("000", ".000"), []),
        (BODY.replace(",", "\t").replace("000", ",000"), []),
        (BODY.replace(",", "   "), []),
        ("; a comment\n" + BODY.replace(",", "|").replace("\n", " ; so\n"), []),
        ("Run 3\n\n" + BODY, []),
        ("Dyno run, 2019\n" + BODY, []),
        ("# a,b\n" + BODY, ["a", "b"]),
        ("Run 3,\nAir,20\n,\na,b\n\n" + BODY.replace("\n", "\n,\n# so\n"), ["a", "b"]),
        ("Dry, warm\nrpm,torque\n" + BODY, ["rpm", "torque"]),
        ("Speed;Torque\nrpm;lb-ft\n" + EUROPEAN, ["Speed (rpm)", "Torque (lb-ft)"]),
        ('"a","b, c"\n"1,000",110.5\n"2,000",159.25\n"3,000",195', ["a", "b, c"]),
    ],
)
def test_a_table_as_people_save_it_reads_like_the_clean_one(tmp_path, text, header):
    assert read(tmp_path, text) == (header, ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("some words", "no table of numbers"),
        (BODY.replace("110.5", "NaN"), "line 1: column 2: it is NaN"),
        (BODY.replace("110.5", "n/a"), "line 1: column 2: 'n/a' is not a number"),
        ("a,b\n" + BODY.replace("110.5", ""), "line 2: b: it is empty"),
        (BODY.replace("110.5", "110,5"), "line 1: it has 3 values, but the usual row has 2"),
        ("a,b\n" + BODY.replace("1000", "#DIV/0!"), "line 2: a: '#DIV/0!' is not a number"),
        ("n/a,1,2\n3,4,5\n6,7,8\n", "line 1: column 1: 'n/a' is not a number"),
        ("1.000;110\n2.000;159\n", "line 1: column 1: '1.000' could mean thousands"),
        ("version https://git-lfs.github.com/spec/v1\nsize 12\n", "Git LFS pointer"),
    ],
)
def test_what_is_unclear_names_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=r"it\.csv") as refusal:
        read(tmp_path, text)
    assert message in str(refusal.value)
