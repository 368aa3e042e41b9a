"""Chats and meetings as text: WhatsApp, meeting apps and subtitles."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import CHAT, LINES, ONE, THREE, TWO, said, save, spoken_by, texts, turns_of, zipped

from emoberta_cnn import InputError
from emoberta_cnn.data.readers.whatsapp import split_stamp

SHAPES = [
    "[{name}] {time:%H:%M:%S}\n{text}\n\n",
    "{time:%H:%M:%S}\t From {name} : {text}\n",
    "{time:%H:%M:%S} From  {name}  to  Everyone:\n\t{text}\n",
    "{time:%Y-%m-%d %H:%M:%S} From {name} to Cy(Direct Message):\n\t{text}\n",
    "{time:%H:%M:%S} Von {name} an Alle:\n\t{text}\n",
    "{time:%H:%M:%S}\t{name}:\t{text}\n",
    "{name}  {time:%M:%S}  \n{text}\n\n",
    "{name}   {time:%M:%S} {text}\n",
    "**{name}** {time:%M:%S}  \n{text}\n\n",
    "0:0:1.0 --> 0:0:2.50\n{name}\n{text}\n",
    "{name} ({time:%H:%M:%S}):\n{text}\n\n",
    "({time:%I:%M:%S %p}) {name}: {text}\n",
    "**{name}:** {text}\n\n",
]
STAMPS = [
    "%d.%m.%y à %H:%M - ",
    "%Y-%m-%d %H h %M - ",
    "%d/%m/%y %I:%M da tarde - ",
    "%d.%m.%Y klo %H.%M - ",
    "%Y/%m/%d 下午%I:%M - ",
    "%Y. %m. %d. 오후 %I:%M - ",
    "%d/%m/%y, %I:%M\u202fपूर्वाह्न - ",
    "%d\u200f/%m\u200f/%Y، %I:%M ص - ",
    "%d-%m-%Y %H:%M - ",
    "%b %d, %Y, %I:%M %p - ",
    "\ufeff\ufeff[%d.%m.%y, %H:%M:%S] ",
    "[\ufeff%d.%m.%y, %H:%M:%S] ",
    "\u200f[%d/%m/%Y، %I:%M:%S م] ",
    "[%Y年%m月%d日 %H:%M:%S] ",
]
ARABIC_DIGITS = {ord("0") + digit: 0x660 + digit for digit in range(10)}
moments = st.datetimes(datetime(2010, 1, 1), datetime(2040, 1, 1))
speakers = st.sampled_from(["Ana", "Dr. Bo Li", "Zoë", "agent_7", "Ek, Cy (Sales)"])
sentences = st.text("abc ,.!?😀", min_size=1, max_size=20).map(str.strip).filter(bool)


def transcript(shape, chat=CHAT, time=datetime(2024, 5, 6, 9, 5)):
    return "".join(shape.format(name=name, text=text, time=time) for name, text in chat)


@pytest.mark.parametrize("shape", SHAPES)
@given(chat=st.lists(st.tuples(speakers, sentences), min_size=2, max_size=6), time=moments)
def test_any_chat_survives_in_each_shape(tmp_path, shape, chat, time):
    assert said(turns_of(save(tmp_path / "a.txt", transcript(shape, chat, time)))) == chat


@given(moments, st.sampled_from(STAMPS), st.booleans(), st.text(max_size=30))
def test_a_stamp_of_any_locale_comes_off_whole(time, stamp, is_arabic, rest):
    assert split_stamp(time.strftime(stamp).translate(ARABIC_DIGITS if is_arabic else {}) + rest).rest == rest


@pytest.mark.parametrize("stamp", STAMPS)
def test_whatsapp_in_any_locale(tmp_path, stamp):
    assert said(turns_of(save(tmp_path / "a.txt", transcript(f"{{time:{stamp}}}{{name}}: {{text}}\n")))) == CHAT


def test_whatsapp_s_own_words_are_not_speech(tmp_path):
    entries = [
        "Club: Messages and calls are end-to-end encrypted.",
        "Ana hat die Gruppe „Plan: B“ erstellt",
        "Ana: null",
        "Ana: <Médias omis>",
        "Ana: \u200eIMG-20240506-WA0002.jpg (Datei angehängt)\nLook!",
        "Ana: Two plans.pdf (file attached)\nTwo plans.pdf",
        "Ana: location: https://maps.google.com/?q=3,4",
        "Ana: POLL:\nTea?\nOPTION: no (2 votes)",
        "Ana: Waiting for this message",
        "Ana: Se eliminó este mensaje.",
        "Bo: \u200eFine <Diese Nachricht wurde bearbeitet.>",
        "Bo: <rolls eyes>",
        "Bo: plan.pdf (so bad)\n[09:00, 06/05/2024] Cy: pasted",
    ]
    rows = turns_of(save(tmp_path / "a.txt", "".join(f"06/05/2024, 09:00 - {entry}\n" for entry in entries)))
    assert texts(rows) == ["Look!", "Fine", "<rolls eyes>", entries[-1].removeprefix("Bo: ")]


@pytest.mark.parametrize(
    "content",
    [
        transcript("{name}  0:05\n{text}\n\n") + "Transcribed by https://otter.ai\n",
        "Lamp call\nMay 6, 2024, 9:05AM\n2m 3s\nBo Ek started transcription\n" + transcript("{name} 0:05\n{text}\n"),
        transcript("**{name}** 0:05\n{text}\n\n") + "**Ana Li** stopped transcription\n",
        f"May 6, 2024\nShop: Lamp - Transcript\n00:00:00\n \nAna Li: {ONE}\n00:05:00\nBo Ek: {TWO}\nAna Li: {THREE}\n"
        "Transcription ended after 00:06:00\n\nA computer wrote this.\n",
        "A point of the summary.\n" * 30
        + "## **Lamp \\- Transcript**\n### 00:00:00 {#00:00:00}\n"
        + transcript("**{name}:** {text}  \n### **00:05:00**\n")
        + "### **Transcription ended after 00:06:00**\n*A computer wrote this.*",
        transcript("**\\\n{name}** 0:05\\\n{text}\n\n"),
        transcript("0:05\n{name}: {text}\n"),
        "Lamp (2024-05-06 09:05) - Transcript\nAttendees\nAna Li, Bo Ek\nTranscript\n"
        "This editable transcript was made by a computer.\n" + transcript("{name}: {text}\n"),
    ],
)
def test_titles_and_footers_are_not_speech(tmp_path, content):
    assert said(turns_of(save(tmp_path / "a.md", content))) == CHAT


def test_whisper_s_text(tmp_path):
    chat = spoken_by("speaker 0", "speaker 1", "speaker 0")
    for shape in ("({name}) {text}\n", "[00:00:01.000 --> 00:00:02.000]  ({name}) {text}\n"):
        assert said(turns_of(save(tmp_path / "a.txt", transcript(shape, chat)))) == chat
    assert texts(turns_of(save(tmp_path / "a.txt", transcript("[00:01.000 --> 00:02.000] {text}\n")))) == list(LINES)


def test_a_turn_may_lack_its_speaker_or_have_an_odd_one(tmp_path):
    rows = turns_of(save(tmp_path / "a.txt", f"Ana Li  0:01\n{ONE}\n\n0:09  \n{TWO}\n"))
    assert said(rows) == spoken_by("Ana Li", None)
    chat = spoken_by("Ana", "bo van der ek", "Cy! (she, her)")
    assert said(turns_of(save(tmp_path / "a.txt", transcript(SHAPES[2], chat)))) == chat


def test_a_transcript_in_word(tmp_path):
    body = transcript("<p><r><br/><t>{name}   </t></r><r><t>0:05</t><br/><t>{text}</t></r></p>")
    xml = f'<document xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main">{body}</document>'
    assert said(turns_of(save(tmp_path / "a.docx", zipped({"word/document.xml": xml})))) == CHAT


@pytest.mark.parametrize(
    "shape",
    [
        "{time:%H:%M} | {name} | {text}\n",
        "<{name}> {text}\n",
        "{name} >> {text}\n",
        "{name}\n{text}\n",
        "{name} \u2014 Today at {time:%H:%M}\n{text}\n",
        "[{time:%d-%b-%y %I:%M %p}] {name}\n{text}\n\n",
        "{time:%d.%m.%y %Hh%M} / {name}: {text}\n",
    ],
)
def test_an_unknown_shape_is_refused_with_one_of_its_lines(tmp_path, shape):
    with pytest.raises(InputError, match=r"as in '.*Ana Li.*--format lines"):
        turns_of(path := save(tmp_path / "a.txt", transcript(shape)))
    assert texts(turns_of(path, format="lines")) == list(filter(None, transcript(shape).split("\n")))


@pytest.mark.parametrize(
    "lines",
    [
        ["See you at 10:30", "It is broken", "See you at 10:30", "Never again"],
        ["Your form is awful", "I had to type my whole life story twice, name, message, and all"],
        ["Lunch 12:30", "Dinner 18:00", "Bed 23:00"],
        ["10:30 suits me", "Fine", "I hate waiting", "Thanks"],
        ["Thanks", "Great", "Thanks", "Awful", "Great", "Thanks"],
        ["Lamp - too dim", "Desk - sturdy", "Chair - wobbles"],
        ["@shop where is it?", "@shop still waiting", "@rail late again", "@shop thanks"],
        ["I waited (since 10:30) for nothing", "Lovely staff", "So here is the thing: it broke"],
    ],
)
def test_lone_lines_stay_as_they_are(tmp_path, lines):
    assert said(turns_of(save(tmp_path / "a.txt", "\n".join(lines)))) == [(None, line) for line in lines]


def test_times_within_a_named_turn_stay_in_it(tmp_path):
    chat = [("Ana", "The plan\n09:00 tea\n10:00 train\n11:00 lunch"), ("Bo", "Back by\n12:30")]
    assert said(turns_of(save(tmp_path / "a.txt", transcript("{name}: {text}\n", chat)))) == chat


@given(
    st.lists(
        st.sampled_from([*"\n\n \t:[]()*-", "Ana", "10:00", "1/2/24", "From", "-->", "WEBVTT", "<v A>"]), max_size=40
    )
)
def test_any_text_is_read_or_refused(tmp_path, pieces):
    try:
        rows = turns_of(save(tmp_path / "a.txt", "".join(pieces)))
    except InputError:
        return
    assert rows


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"00:{start} --> 00:{end}\n{text}\n\n" for start, end, text in cues)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            vtt(
                ("01.000", "02.990", " \none<00:00:01.500><c> two</c>"),
                ("02.990", "03.000", "one two\n "),
                ("03.000", "05.000", "one two\nthree<00:00:04.000><c> four</c>"),
            ),
            [(None, "one two"), (None, "three four")],
        ),
        (vtt(("01.000", "02.000", "No!"), ("02.000", "03.000", "No!")), [(None, "No!")] * 2),
        (
            vtt(("01.000", "02.000", " \nOne\n\nmore\n\nNOTE unsaid"), ("02.000", "03.000", "Two")),
            [(None, "One more"), (None, "Two")],
        ),
        (
            vtt(("01.000", "02.000", "<v Ana>No.</v> <v Bo>Yes.</v>"), ("02.000", "03.000", "<v Cy>\nMaybe</v>")),
            [("Ana", "No."), ("Bo", "Yes."), ("Cy", "Maybe")],
        ),
        (vtt(("01.000", "02.000", "<v Ana>One"), ("50.000", "51.000", "<v Ana>Two")), [("Ana", "One"), ("Ana", "Two")]),
        (
            "".join(
                f"{n}\n00:0{n}:00,000 --> 00:0{n}:02,000\n{text}\n\n"
                for n, text in enumerate(["Hm?", "Look: no!", "Ah."], 1)
            ),
            [(None, "Hm?"), (None, "Look: no!"), (None, "Ah.")],
        ),
    ],
)
def test_captions(tmp_path, content, expected):
    assert said(turns_of(save(tmp_path / "a.txt", content))) == expected
