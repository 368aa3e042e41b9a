"""Ticket and e-mail bodies are scored without their markup and quoted replies."""

from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import said, save, texts, turns_of
from tiny import read_csv, write_csv

from emoberta_cnn import InputError
from emoberta_cnn.data.bodies import own_words

OUTLOOK = "From: Bo <bo@example.com>\nSent: Monday, May 6, 2024 9:05 AM\nTo: Ana\nSubject: Lamp"


@pytest.mark.parametrize(
    "body",
    [
        "<html><head><style>p {margin: 0}</style></head><body><p>It\n works.</p><!-- x --></body></html>",
        '<div>It&nbsp;works.</div><div class="gmail_quote">On Mon, Bo wrote:<blockquote>Awful</blockquote></div>',
        'It works.<div><br></div><div>On 6 May, Bo wrote:</div><blockquote type="cite">Awful</blockquote>',
        "<p>It <b>works</b>.</p><hr><div>" + OUTLOOK.replace("<", "&lt;").replace("\n", "<br>") + "</div><p>Awful</p>",
        "<div>" * 1000 + "It works." + "</div>" * 1000,
        "It works.\n\nOn Mon, Bo wrote:\n> Awful",
        "It works.\r\n\r\nOn Mon, 6 May 2024 at 09:05, Bo <\r\nbo@example.com> wrote:\r\n\r\n> Awful\r\n",
        "On Mon, Bo wrote:\n> Awful\n\nIt works.",
        "It works.\n\nIl giorno 6 mag 2024 alle 09:05 Bo ha scritto:\n> Awful",
        f"It works.\n\n-----Original Message-----\n{OUTLOOK}\n\nAwful",
        f"It works.\n\nSent from my iPhone\n\n{OUTLOOK}\n\nAwful",
        "It works.\n-- \nAna, Complaints",
    ],
    ids=lambda body: body[:40],
)
def test_only_the_writer_s_words_are_left(body):
    assert own_words(body) == "It works."


@pytest.mark.parametrize(
    "text",
    [
        "a < b and c > d",
        "if x<p and y>q then stop",
        "<3 you",
        "<sigh> again <sigh>",
        "Use <br> for a break, or <p> and </p>",
        "<div>Hi</div> is not centred",
        "<html> is missing",
        "My page:\n```\n<div><p>Hi</p></div>\n```",
        "List<String> fails, says Bo <bo@example.com>",
        "I ran this:\n> npm install\n> npm test\n> exit\nand it broke",
        "On Monday your agent wrote:\nthat it had shipped. A lie!",
        "My trip\nFrom: Leeds\nTo: York\nIt was awful",
        "Good\n--\nthen awful",
        f"---------- Forwarded message ---------\n{OUTLOOK}\n\nAwful",
    ],
)
def test_what_only_looks_like_markup_loses_nothing(text):
    assert own_words(text) == text


def test_html_past_the_limit_is_refused():
    with pytest.raises(InputError, match="nested over 2,000"):
        own_words("<div>" * 3000 + "</div>")


@given(st.text("ab <>&:-\n", max_size=60))
def test_text_without_tags_or_mail_in_it_is_unchanged(text):
    assert own_words(text) == text or "</" in text or "-- \n" in text


@pytest.mark.parametrize("kinds", [["plain"], ["html"], ["plain", "html"]])
def test_an_email_is_one_turn_by_its_sender(tmp_path, kinds):
    bodies = {
        "plain": "Très bien!\n\nOn Mon, Bo wrote:\n> Awful",
        "html": "Très <b>bien</b>!<blockquote>Awful</blockquote>",
    }
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Li <zoe@example.com>", "Re: Lamp"
    mail.set_content(bodies[kinds[0]], kinds[0], "iso-8859-1", "quoted-printable")
    for kind in kinds[1:]:
        mail.add_alternative(bodies[kind], kind)
    mail.add_attachment("Notes", filename="notes.txt")
    for name in ("a.eml", "a.txt"):
        assert said(turns_of(save(tmp_path / name, mail.as_bytes()))) == [("Zoë Li", "Très bien!")]


@pytest.mark.parametrize(("column", "kept"), [("body", "body"), ("text", "text_input")])
def test_the_output_shows_what_was_scored_beside_the_whole_cell(predict, tmp_path, column, kept):
    bodies = ["<p>great</p><blockquote>awful</blockquote>", "great"]
    path = write_csv(tmp_path / "in.csv", ({column: body} for body in bodies))
    predict(path, "-o", tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")
    assert [row[kept] for row in rows] == bodies and rows[0] | {kept: "great"} == rows[1] | {"conversation": "1"}
    assert texts(turns_of(tmp_path / "out.csv")) == ["great"] * 2 and texts(turns_of(path, keep_markup=True)) == bodies
