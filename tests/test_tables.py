"""Tables that could be misread, and tables written for spreadsheets."""

import json
import re
import zipfile
from datetime import UTC, datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from datasets import ClassLabel, Dataset, List
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.worksheet.formula import ArrayFormula
from pyarrow import parquet
from reading import names, roles_of, rows_of, said, save, texts, turns_of, zipped

from emoberta_cnn import InputError
from emoberta_cnn.output import tables, workbook
from emoberta_cnn.output.tables import Table, write_table


@pytest.mark.parametrize(
    "content", ["id,type,author,said\n1,email,Ana,a\n2,reply,Bo,b\n3,note,Bo,c\n", "said\na\ncomment\nc\n"]
)
def test_a_data_row_is_never_the_header(tmp_path, content):
    with pytest.raises(InputError, match=r"'said'.*--text-column"):
        turns_of(path := save(tmp_path / "a.csv", content))
    assert len(turns_of(path, text_column="said")) == 3


@pytest.mark.parametrize(
    ("columns", "times"),
    [
        ("Date,Start Time", ["2024-05-06,17:00:00", "2024-05-07,09:00:00"]),
        ("date,time", ["2024-05-06,9:00 PM", "2024-05-07,8:00"]),
        ("date,start", ["2024-05-06,90.5", "2024-05-07,2"]),
        ("date,timestamp", ["45418,17:00", "45419,09:00"]),
        ("time", ["09:15:20", "10:30"]),
        ("time", ["9:15", "10:30", "11:00:05"]),
        ("start", ["0:05", "12:30", "59:30", "1:00:10"]),
        ("timestamp_ms", ["1715000000000", "1715000000500"]),
        ("timestamp", ["1715000000000", "1715000001", "2024-05-07T00:00:00Z"]),
    ],
)
def test_a_column_of_times_is_read_one_way(tmp_path, columns, times):
    rows = [f"A,{number},{time}\n" for number, time in enumerate(times)]
    for order in (rows, rows[::-1]):
        path = save(tmp_path / "a.csv", f"speaker,text,{columns}\n{''.join(order)}")
        assert texts(turns_of(path)) == list(map(str, range(len(times))))


@given(st.lists(st.integers(0, 3 * 3600), min_size=2, max_size=8, unique=True))
def test_a_recording_s_times_keep_their_order_across_the_hour(tmp_path, seconds):
    clocks = [f"{n // 3600}:{n // 60 % 60:02}:{n % 60:02}".removeprefix("0:") for n in sorted({*seconds, 3600})]
    path = save(tmp_path / "a.csv", "speaker,text,start\n" + "".join(f"A,{clock},{clock}\n" for clock in clocks))
    assert texts(turns_of(path)) == clocks


@pytest.mark.parametrize(
    "times", [["2024-05-06 09:00", "10:00"], ["10.30", "09:15"], ["1:00:10", "0:30", "1:30:00", "12:30"]]
)
def test_times_that_cannot_be_read_one_way_are_refused(tmp_path, times):
    with pytest.raises(InputError, match="--time-column none"):
        turns_of(save(tmp_path / "a.csv", "speaker,text,time\n" + "".join(f"A,x,{time}\n" for time in times)))


def test_replies_make_conversations(tmp_path):
    content = "tweet_id,author_id,inbound,text,in_response_to_tweet_id\n"
    content += "1,Lampco,False,b,2.0\n2,7,True,a,\n3,Rails,False,d,4\n4,8,True,c,\n"
    rows = turns_of(path := save(tmp_path / "a.csv", content))
    assert texts(rows) == list("abcd") and names(rows) == list("2244") and roles_of(path) == ["agent", "user"] * 2
    assert len(set(names(turns_of(path, conversation_column="none")))) == 1


def test_a_few_replies_do_not_break_up_a_chat(tmp_path):
    path = save(tmp_path / "a.csv", "id,from,text,reply_to\n1,A,a,\n2,B,b,\n3,A,c,1\n4,B,d,\n")
    assert set(names(turns_of(path))) == {"1"} and names(turns_of(path, conversation_column="reply_to")) == list("1124")


@given(st.lists(st.integers(0, 9), min_size=1, max_size=9))
def test_any_replies_keep_every_row(tmp_path, parents):
    content = "id,text,parent_id\n" + "".join(f"{n},t{n},{parent}\n" for n, parent in enumerate(parents, 1))
    assert len(set(texts(turns_of(save(tmp_path / "a.csv", content), conversation_column="parent_id")))) == len(parents)


def test_what_excel_hides_in_cells(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (
        ["ticket", "author", "message", "label"],
        ["T1", "Ana", ArrayFormula("C2", '=TRIM(" Late")'), "anger"],
        [None, None, "one_x000D_\ntwo", "#N/A"],
        [None, "Bo", "three", "joy"],
        [None, "Cy", "four", "joy"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A4")
    book.active.merge_cells("B2:B3")
    book.save(path)
    with zipfile.ZipFile(path) as archive:  # as Excel would save the formula's result
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = members["xl/worksheets/sheet1.xml"].replace(b'<c r="C2"', b'<c t="str" r="C2"')
    members["xl/worksheets/sheet1.xml"] = re.sub(b"<v ?/>|<v></v>", b"<v>Late</v>", sheet)
    assert [tuple(row.values())[:4] for row in rows_of(save(path, zipped(members)))] == [
        ("T1", "Ana", "Late", "anger"),
        ("T1", "Ana", "one\r\ntwo", None),
        ("T1", "Bo", "three", "joy"),
        ("row 4", "Cy", "four", "joy"),
    ]


def test_bytes_are_text_and_other_objects_are_refused(tmp_path):
    parquet.write_table(pa.table({"text": ["très".encode()]}), tmp_path / "a.parquet")
    assert texts(turns_of(tmp_path / "a.parquet")) == ["très"]
    for cell in (b"\xff", object(), ("a", "b")):
        with pytest.raises(InputError, match="row 1: 'text' holds"):
            turns_of(pd.DataFrame({"text": [cell]}))


def test_a_list_of_turns_beside_a_list_of_labels(predict, tmp_path):
    data = Dataset.from_dict({"dialog": [["a", "b"]], "emotion": [[0, 1]], "act": [[3, 4]]})
    data.cast_column("emotion", List(ClassLabel(names=["none", "anger"]))).to_parquet(tmp_path / "a.parquet")
    assert [(row["text"], row["label"]) for row in rows_of(tmp_path / "a.parquet")] == [("a", "none"), ("b", "anger")]
    predict(tmp_path / "a.parquet", "-o", tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet")["act"].to_pylist() == [3, 4]


def written(path, columns, *rows):
    write_table(Table(columns, lambda: map(list, rows)), path)
    return path


def test_csv_tells_excel_that_it_is_utf8(tmp_path):
    assert written(tmp_path / "a.csv", ["text"], ["é😡"]).read_bytes() == "\ufefftext\r\né😡\r\n".encode()


def test_a_workbook_keeps_text_as_text(tmp_path, caplog):
    messages = ["=1+1", "007", "#N/A", "a\r\nb\x1b", "_x000D_", "é😡", " a "]
    path = written(tmp_path / "a.xlsx", ["speaker", "text"], *(["Ana", text] for text in messages))
    assert said(turns_of(path)) == [("Ana", text) for text in messages]
    assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} == {"s"}
    row = [0.5, True, 2**60, float("nan"), datetime(2024, 5, 6, tzinfo=UTC), {"a": 1}, "😡" * 20_000]
    _, cells = openpyxl.load_workbook(written(path, list("abcdefg"), row)).active.values
    assert cells == (0.5, True, str(2**60), None, "2024-05-06 00:00:00+00:00", '{"a": 1}', "😡" * 16_383)


def test_too_many_rows_for_a_workbook_are_refused_before_scoring(refused, tickets, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 2)
    assert "worksheet holds" in refused("predict", tickets, "--model", "absent", "-o", tmp_path / "out.xlsx")


def test_what_json_can_hold_can_be_written(predict, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "GROUP_ROWS", 1)
    lines = [
        '{"text": "great \\ud83d", "y": {"a": NaN, "b": ["\\ud83d"]}, "n": 0.5}',
        f'{{"text": "a", "n": {2**60 + 1}}}',
    ]
    for suffix in ("jsonl", "parquet", "xlsx", "csv", "html"):
        predict(save(tmp_path / "in.jsonl", "\n".join(lines)), "-o", tmp_path / f"out.{suffix}")
    first = (tmp_path / "out.jsonl").read_text().splitlines()[0]
    assert json.loads(first, parse_constant=pytest.fail)["y"] == {"a": None, "b": ["\ud83d"]}
    table = parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert table["text"][0] == "great \\ud83d" and table["n"][1] == str(2**60 + 1)
