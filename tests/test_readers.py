import csv
import io
import json
from datetime import datetime, timedelta

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from reading import said, save, texts, turns_of

from emoberta_cnn import InputError
from emoberta_cnn.data import limits

CLEAN = 'conversation,speaker,text\n1,Ana,"Hi, there"\n1,Bo,NA\n2,Ana,007\n'
ROWS = [("1", "Ana", "Hi, there"), ("1", "Bo", "NA"), ("2", "Ana", "007")]
RECORDS = [dict(zip(("conversation", "speaker", "text"), row, strict=True)) for row in ROWS]


@pytest.fixture
def turns(tmp_path):
    def run(content, name="chat.csv", **options):
        return turns_of(tmp_path / name if content is None else save(tmp_path / name, content), **options)

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", "sep=;\nTicket_ID; AUTHOR ;Body\n1;Ana;Hi, there\n1;Bo;NA\n2;Ana;007"),
        ("a.csv", "Transcript\nExported today,,\n\n" + CLEAN.replace("\n2", "\n,,\n\n2")),
        ("a.tsv", "Dialogue ID\tSpeaker\tUtterance\n1\tAna\tHi, there\n1\tBo\tNA\n2\tAna\t007\n"),
        ("a.txt", CLEAN),
        ("a.csv", 'chat,from,message,turn\n1,Bo,NA,10\n2,Ana,007,1\n1,Ana,"Hi, there",9\n'),
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps({"data": RECORDS})),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS))),
    ],
)
def test_tables_as_people_save_them(turns, name, content):
    assert turns(content, name) == ROWS


def test_parquet(turns, tmp_path):
    parquet.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert turns(None, "a.parquet") == ROWS


def test_workbooks(turns, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Chats")
    for row in (
        ["Tickets"],
        [],
        ["ticket", "author", "body"],
        [1.0, "Ana", "=) hi"],
        [],
        [1, "Bo", 42],
        [2, "Ana", None],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert turns(None, "a.xlsx") == [("1", "Ana", "=) hi"), ("1", "Bo", "42"), ("2", "Ana", "")]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--sheet: 'Chats', 'Chats Copy'"):
        turns(None, "a.xlsx")
    assert len(turns(None, "a.xlsx", sheet="chats")) == 3


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)


@given(st.lists(cells | st.sampled_from(["NA", "None", "null", "007", ""]), min_size=1), st.sampled_from(",;|"))
def test_any_text_survives_a_csv(turns, messages, separator):
    file, messages = io.StringIO(), ["Hi", *messages]
    csv.writer(file, delimiter=separator).writerows([("speaker", "text"), *(("Ana", text) for text in messages)])
    assert texts(turns(file.getvalue())) == messages


def test_quotes_in_an_unquoted_tsv_are_text(turns):
    assert texts(turns('speaker\ttext\nA\t"Hi" she said\nB\t"open\nA\tshut"\n', "a.tsv")) == [
        '"Hi" she said',
        '"open',
        'shut"',
    ]


def test_without_a_conversation_column(turns):
    assert turns('text\na, b\n""\nc\n') == [("1", None, "a, b"), ("2", None, ""), ("3", None, "c")]
    assert turns("speaker,text\nAna,a\nBo,b\n") == [("1", "Ana", "a"), ("1", "Bo", "b")]


def test_a_speaker_in_another_letter_case_is_the_same_speaker(turns):
    assert said(turns("speaker,text\nAna,a\n ANA ,b\n")) == [("Ana", "a"), ("Ana", "b")]


def test_turns_outrank_times_and_flags_outrank_both(turns):
    content = "speaker,text,turn,time\nA,x,2,10:00\nA,y,1,11:00\nA,z,3,9:00\n"
    assert texts(turns(content)) == list("yxz")
    assert texts(turns(content, time_column="Time")) == list("zxy")
    assert texts(turns(content, time_column="none", turn_column="none")) == list("xyz")


@given(
    st.lists(st.integers(0, 10**6), min_size=2, max_size=8, unique=True),
    st.sampled_from(
        [
            "%Y-%m-%dT%H:%M:%SZ",
            "%d.%m.%Y %H:%M",
            "%m/%d/%y %I:%M %p",
            "%b %d, %Y %I:%M%p",
            "%Y/%m/%d %H:%M",
            "%d %B %Y, %H:%M",
            "%a, %d %b %Y %H:%M:%S +0000",
        ]
    ),
)
def test_times_order_the_turns_however_they_are_spelled(turns, minutes, spelling):
    minutes = [*minutes, -1]  # the 31st, which settles whether the day comes first
    rows = "".join(
        f"A;{each};{(datetime(2024, 1, 1) + timedelta(minutes=each)).strftime(spelling)}\n" for each in minutes
    )
    assert texts(turns(f"speaker;text;sent_at\n{rows}")) == list(map(str, sorted(minutes)))


def test_a_date_column_and_a_time_column_work_together(turns):
    assert texts(turns("date,time,speaker,text\n2024-03-02,8:00,A,b\n2024-03-01,9:00 PM,A,a\n")) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "message,body\na,b\n", "'message' and 'body'.*--text-column"),
        ("a.csv", "who;said\na;b\n", "no text column among 'who', 'said'"),
        ("a.csv", "text\ncafé\n".encode("cp1252"), "--encoding"),
        ("a.csv", CLEAN.encode("utf-16"), "--encoding"),
        ("a.csv", "speaker,text\nAna,Hi, there\n", "row 2 has more cells"),
        ("a.csv", 'speaker,text\nAna,"Hi\nBo,there\n', "quote"),
        ("a.csv", "speaker,text,date\nA,x,01/02/2024\nA,y,02/01/2024\n", "--date-order"),
        ("a.csv", "speaker,text,time\nA,x,soon\n", "row 1: 'soon'.*--time-column none"),
        ("a.csv", "speaker,text,turn\nA,x,1\nA,y,2\nA,z,1\n", "--conversation-column"),
        ("a.csv", "", "no turns"),
        ("a.csv", "text\n" + "a" * (limits.MESSAGE_CHARACTERS + 1), "over 1,000,000 characters"),
        ("a.jsonl", json.dumps({"text": "a" * (limits.MESSAGE_CHARACTERS + 1)}), "over 1,000,000 characters"),
        ("a.jsonl", '{"text": "a"}\n{"text"', "line 2"),
        ("a.jsonl", '{"text": {"a": 1}}', "row 1"),
        ("a.json", '[["Ana", "hi"]]', "item 1 must be"),
        ("a.json", "[" * 70 + "]" * 70, "64 levels"),
        ("a.json", "[" * 100_000, "64 levels"),
        ("a.xlsx", "not a zip", "not a readable"),
        ("a.parquet", "not parquet", "not a Parquet"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n\n2\n00:03 --> 00:04\nLost\n", "malformed time"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_its_cause(turns, name, content, message):
    with pytest.raises(InputError, match=message):
        turns(content, name)


def test_flags_settle_what_was_refused(turns):
    assert texts(turns("message,body\na,b\n", text_column="BODY")) == ["b"]
    assert texts(turns("text\ncafé\n".encode("cp1252"), encoding="cp1252")) == ["café"]
    assert texts(turns("speaker,text,date\nA,x,01/02/2024\nA,y,02/01/2024\n", date_order="dmy")) == ["y", "x"]


def test_an_oversized_workbook_is_refused_unopened(turns, tmp_path, monkeypatch):
    openpyxl.Workbook().save(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        turns(None, "a.xlsx")


def test_openai_messages(turns):
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "name": "Ana", "content": [{"type": "text", "text": "Look"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "name": "search", "content": "{}"},
        {"role": "assistant", "content": "Nice."},
    ]
    expected = [("system", ""), ("Ana", "Look"), ("assistant", ""), ("search", ""), ("assistant", "Nice.")]
    assert said(turns(json.dumps(messages), "a.json")) == expected
    twice = turns((json.dumps({"id": "x", "messages": messages}) + "\n") * 2, "a.jsonl")
    assert said(twice) == expected * 2 and len({row[0] for row in twice}) == 2


def test_a_developer_in_a_table_is_a_person(turns):
    assert texts(turns("role,message\nDeveloper,It broke\nSystem,Ticket closed\n")) == ["It broke", ""]


def test_sharegpt_keeps_its_empty_turn(turns):
    chat = {"conversations": [{"from": "human", "value": "Why?"}, {"from": "gpt", "value": ""}]}
    assert said(turns(json.dumps(chat), "a.json")) == [("human", "Why?"), ("gpt", "")]


@pytest.mark.parametrize(
    "stamp",
    [
        "03/14/2023, 9:05\u202fpm - ",
        "14/03/23, 21:05 - ",
        "03/14/2023, 09:05 p. m. - ",
        "14.03.23, 21:05 - ",
        "2023-03-14 21.05 - ",
        "[3/14/23, 9:05:33\u202fPM] ",
        "[14.03.23, 21:05:33] ",
        "[21:05, 14/03/2023] ",
    ],
)
def test_whatsapp(turns, stamp):
    entries = [
        "Messages and calls are end-to-end encrypted.",
        'Ana created group "Trip: day one"',
        "Trip: \u200eMessages and calls are end-to-end encrypted.",
        "Ana 🎈: Plan: we leave at 9:00\n\nBo: is driving",
        "Bo: <Media omitted>",
        "Bo: \u200eimage omitted",
        "+44 7700 900123: 👍 <This message was edited>",
    ]
    rows = turns("\r\n".join(stamp + entry for entry in entries), "chat.txt")
    assert said(rows) == [("Ana 🎈", "Plan: we leave at 9:00\n\nBo: is driving"), ("+44 7700 900123", "👍")]


names = st.sampled_from(["Ana", "Dr. Bo Li", "Zoë", "agent_7"])
lines = st.text("abc :,.!?😀", min_size=1, max_size=20).map(str.strip).filter(bool)


@given(st.lists(st.tuples(names, lines), min_size=1), st.sampled_from(["", "1/2/24, 10:00 - ", "[1/2/24, 10:00:00] "]))
def test_any_chat_survives_as_a_transcript(turns, chat, stamp):
    assert said(turns("".join(f"{stamp}{name}: {text}\n" for name, text in chat), "chat.txt")) == chat


def cues(texts, header="WEBVTT\n\n", mark="."):
    return header + "\n".join(
        f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{text}\n" for n, text in enumerate(texts, 1)
    )


def test_subtitles(turns):
    teams = cues(["<v Ana Li>One.</v>", "<v Ana Li>Two &amp; three.</v>", "<v Bo>1 < 2</v>"])
    assert said(turns(teams, "a.vtt")) == [("Ana Li", "One. Two & three."), ("Bo", "1 < 2")]
    zoom = cues(["Ana Li: Hello?", "Bo: Look: it broke.", "And here is why: rain."])
    assert said(turns(zoom, "a.txt")) == [("Ana Li", "Hello?"), ("Bo", "Look: it broke. And here is why: rain.")]
    assert said(turns(cues(["Ana: <i>No</i> way.", "{\\an8}Bo: Yes."], "", ","), "a.srt")) == [
        ("Ana", "No way."),
        ("Bo", "Yes."),
    ]
    assert said(turns(cues(["One\nline.", "Two."], "", ","), "a.srt")) == [(None, "One line."), (None, "Two.")]


def test_plain_text(turns):
    assert said(turns("Call notes\nAna: Hi\nand more\n\nBo: Yes: at 9\n", "a.txt")) == [
        ("Ana", "Hi\nand more"),
        ("Bo", "Yes: at 9"),
    ]
    assert turns("I love it\nNote: it broke\n", "a.txt") == [("1", None, "I love it"), ("2", None, "Note: it broke")]
