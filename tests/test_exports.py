"""The JSON that apps export, and users' own mappings."""

import json

import pytest
from reading import CHAT, LINES, ONE, THREE, TWO, names, roles_of, rows_of, said, save, spoken_by, texts, turns_of

from emoberta_cnn import InputError
from tokenization_emoberta_cnn import read_message

NUMBERED = [(number, *turn) for number, turn in enumerate(CHAT)]
ROLES = spoken_by("user", "assistant", "user")


def node(parent, role, text, **more):
    message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **more}
    return {"parent": parent, "children": [], "message": message}


def claude(uuid, parent, sender, text):
    content = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": text}]
    return {"uuid": uuid, "parent_message_uuid": parent, "sender": sender, "text": f"Hm. {text}", "content": content}


def words(speaker):
    """Each line's words, a second apart from the next line's."""
    return [
        (10 * number + index / 2, word, speaker(number % 2))
        for number, line in enumerate(LINES)
        for index, word in enumerate(line.split())
    ]


def aws_items(labelled):
    for start, word, speaker in words("spk_{}".format):
        times = {"start_time": str(start), "end_time": str(start + 0.4)} | (
            {"speaker_label": speaker} if labelled else {}
        )
        yield times | {"type": "pronunciation", "alternatives": [{"content": word.rstrip(".,!")}]}
        if not word[-1].isalpha():
            yield {"type": "punctuation", "alternatives": [{"content": word[-1]}]}


TELEGRAM = {
    "name": "Bo Ek",
    "type": "personal_chat",
    "id": 1,
    "messages": [
        {"type": "service", "date": "2024-05-06T09:00:00", "actor": "Bo Ek", "text": ""},
        *(
            {"type": "message", "date": "2024-05-06T09:00:00", "from": name, "text": [text[:2], {"text": text[2:]}]}
            for name, text in CHAT
        ),
    ],
}
SEGMENTS = [
    {"id": n, "start": 2.0 * n, "end": 2.0 * n + 2, "text": f" {text}", "tokens": [1]} for n, _, text in NUMBERED
]
AWS_SEGMENTS = [{"start_time": str(10 * n), "speaker_label": f"spk_{n % 2}"} for n in range(3)]
CASES = {
    "ChatGPT": (
        [
            {
                "title": "Lamp",
                "id": "c",
                "current_node": "e",
                "mapping": {
                    "root": {"parent": None, "children": ["s"], "message": None},
                    "s": node("root", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
                    "a": node("s", "user", ONE),
                    "b": node("a", "assistant", "search('lamp')", recipient="browser"),
                    "c": node("b", "tool", "Results"),
                    "d": node("c", "assistant", TWO, recipient="all"),
                    "e": node("d", "user", THREE),
                    "dropped": node("a", "assistant", "Not my lamp."),
                },
            }
        ],
        ROLES,
    ),
    "Claude": (
        [
            {"uuid": "empty", "chat_messages": []},
            {
                "uuid": "c",
                "chat_messages": [
                    claude("a", "0", "human", ONE),
                    claude("dropped", "a", "assistant", "Not my lamp."),
                    claude("b", "a", "assistant", TWO),
                    claude("c", "b", "human", THREE),
                ],
            },
        ],
        spoken_by("human", "assistant", "human"),
    ),
    "OpenAI response": (
        {
            "object": "response",
            "text": {"format": {}},
            "output": [
                {"type": "reasoning", "summary": []},
                {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TWO}]},
            ],
        },
        [("assistant", TWO)],
    ),
    "OpenAI completion": (
        {"object": "chat.completion", "choices": [{"message": {"role": "assistant", "content": TWO}}]},
        [("assistant", TWO)],
    ),
    "Intercom": (
        {
            "type": "conversation",
            "source": {"body": f"<p>{ONE}</p>", "author": {"type": "user", "name": "Ana Li"}},
            "conversation_parts": {
                "conversation_parts": [
                    {"part_type": "assignment", "body": None, "author": {"type": "bot", "id": "7"}},
                    {"part_type": "note", "body": "<p>For staff</p>", "author": {"type": "admin", "name": "Bo Ek"}},
                    {"part_type": "comment", "body": f"<p>{TWO}</p>", "author": {"type": "admin", "name": "Bo Ek"}},
                    {"part_type": "comment", "body": f"<p>{THREE}</p>", "author": {"type": "user", "name": "Ana Li"}},
                ]
            },
        },
        CHAT,
    ),
    "Messenger": (
        {
            "title": "Bo Ek",
            "messages": [
                {"sender_name": "Bo Ek", "timestamp_ms": 1715000009000, "content": "Bo sent an attachment."},
                {"sender_name": "Zo\xc3\xab", "timestamp_ms": 1715000008000, "content": "Oh \xf0\x9f\x98\xa1"},
                {"sender_name": "Bo Ek", "timestamp_ms": 1715000007000, "photos": [{"uri": "a.jpg"}]},
                *({"sender_name": name, "timestamp_ms": 1715000000000, "content": text} for name, text in CHAT[::-1]),
            ],
        },
        [*CHAT, ("Zoë", "Oh 😡")],
    ),
    "Messenger, encrypted": (
        {"threadName": "Bo", "messages": [{"senderName": a, "timestamp": n, "text": b} for n, a, b in NUMBERED]},
        CHAT,
    ),
    "Slack": (
        [
            {
                "type": "message",
                "subtype": "channel_join",
                "user": "U0",
                "text": "<@U0> has joined",
                "ts": "1715000000.1",
            },
            *(
                {
                    "type": "message",
                    "user": f"U{n % 2}",
                    "text": b,
                    "ts": f"171500000{n}.2",
                    "user_profile": {"real_name": a},
                }
                for n, a, b in NUMBERED
            ),
            {"type": "message", "user": "U1", "text": "<@U0> a &lt; <https://a.example|b>", "ts": "1715000009.0"},
        ],
        [*CHAT, ("Bo Ek", "@Ana Li a < b")],
    ),
    "DiscordChatExporter": (
        {
            "guild": {"name": "Lamps"},
            "channel": {"name": "help"},
            "messages": [
                {"type": "GuildMemberJoin", "content": "Joined the server.", "author": {"name": "ana"}},
                *({"type": "Default", "content": b, "author": {"name": "x", "nickname": a}} for a, b in CHAT),
            ],
        },
        CHAT,
    ),
    "Discord API": (
        [
            {
                "type": 0,
                "channel_id": "2",
                "timestamp": f"2024-05-06T09:0{n}:00Z",
                "content": b,
                "author": {"username": a},
            }
            for n, a, b in NUMBERED[::-1]
        ],
        CHAT,
    ),
    "Discord package": (
        [{"ID": n + 1, "Timestamp": f"2024-05-06 09:0{n}:00", "Contents": text} for n, _, text in NUMBERED[::-1]],
        spoken_by(None, None, None),
    ),
    "Telegram": (TELEGRAM, CHAT),
    "Telegram account": ({"about": "Yours", "contacts": {"list": []}, "chats": {"list": [TELEGRAM]}}, CHAT),
    "Teams chat": (
        {
            "value": [
                {
                    "messageType": "message",
                    "createdDateTime": f"2024-05-06T09:0{n}:00Z",
                    "from": {"user": {"displayName": a}},
                }
                | {"body": {"contentType": "html", "content": f"<p>{b}</p>"}}
                for n, a, b in NUMBERED[::-1]
            ]
        },
        CHAT,
    ),
    "Whisper": ({"text": " ".join(LINES), "segments": SEGMENTS}, spoken_by(None, None, None)),
    "WhisperX": (
        {"word_segments": [], "segments": [each | {"speaker": f"S{each['id'] % 2}"} for each in SEGMENTS]},
        spoken_by("S0", "S1", "S0"),
    ),
    "Deepgram utterances": (
        {"results": {"utterances": [{"start": n, "speaker": n % 2, "transcript": text} for n, _, text in NUMBERED]}},
        spoken_by("0", "1", "0"),
    ),
    "Deepgram words": (
        {
            "results": {
                "channels": [
                    {
                        "alternatives": [
                            {"words": [{"start": t, "end": t, "word": w, "speaker": s} for t, w, s in words(int)]}
                        ]
                    }
                ]
            }
        },
        spoken_by("0", "1", "0"),
    ),
    "AWS": (
        {"results": {"transcripts": [{"transcript": "x"}], "items": list(aws_items(True))}},
        spoken_by("spk_0", "spk_1", "spk_0"),
    ),
    "AWS, older": (
        {
            "results": {
                "transcripts": [{"transcript": "x"}],
                "items": list(aws_items(False)),
                "speaker_labels": {"segments": AWS_SEGMENTS},
            }
        },
        spoken_by("spk_0", "spk_1", "spk_0"),
    ),
    "AWS, no speakers": (
        {"results": {"transcripts": [{"transcript": "x"}], "items": list(aws_items(False))}},
        spoken_by(None, None, None),
    ),
    "AWS Call Analytics": (
        {"Transcript": [{"Content": b, "ParticipantRole": a, "BeginOffsetMillis": n} for n, a, b in NUMBERED]},
        CHAT,
    ),
    "parts with values": (
        {
            "messages": [
                {"role": role, "content": [{"type": "text", "value": text}, {"type": "image", "value": "a.png"}]}
                for role, text in ROLES
            ]
        },
        ROLES,
    ),
    "Gemini": ({"contents": [{"role": role, "parts": [{"text": text}]} for role, text in ROLES]}, ROLES),
    "authors as objects": ({"id": 1, "tags": [], "notes": [{"author": {"name": a}, "body": b} for a, b in CHAT]}, CHAT),
    "newest first": ({"messages": [{"from": a, "text": b, "ts": 1715000000 + n} for n, a, b in NUMBERED[::-1]]}, CHAT),
    "lists side by side": ({"speaker": [name for name, _ in CHAT], "text": LINES}, CHAT),
}


@pytest.mark.parametrize("app", CASES)
def test_an_export_gives_one_conversation(tmp_path, app):
    value, expected = CASES[app]
    rows = turns_of(save(tmp_path / "a.json", value))
    assert said(rows) == expected and len(set(names(rows))) == 1


def test_an_export_says_who_serves(tmp_path):
    assert roles_of(save(tmp_path / "a.json", CASES["Intercom"][0])) == ["user", "admin", "user"]
    assert roles_of(save(tmp_path / "a.json", [{"author": {"name": "Al", "is_bot": True}, "text": "Hi"}])) == ["bot"]


def test_an_export_keeps_labels_and_the_flags_that_name_its_fields(tmp_path):
    path = save(tmp_path / "a.json", {"segments": [each | {"label": "joy"} for each in SEGMENTS]})
    assert [row["label"] for row in rows_of(path)] == ["joy"] * 3
    assert texts(turns_of(path, text_column="segments")) == list(LINES)
    path = save(path, CASES["Messenger"][0])
    assert said(turns_of(path, text_column="content", speaker_column="sender_name")) == CASES["Messenger"][1]


def test_a_stray_text_key_blanks_no_other_message(tmp_path):
    chats = [
        [{"from": "human", "value": ONE}, {"from": "gpt", "value": TWO}],
        [{"from": "gpt", "value": "x", "text": "x"}],
    ]
    rows = turns_of(save(tmp_path / "a.json", [{"conversations": chat} for chat in chats]))
    assert texts(rows) == [ONE, TWO, "x"] and names(rows) == ["1", "1", "2"]


@pytest.mark.parametrize(
    "chat",
    [
        [{"role": "system", "text": "Be kind"}, {"role": "user", "text": "late"}],
        [{"role": "user", "content": "<p>Fix this page</p>"}, {"role": "assistant", "text": "Done"}],
        CASES["parts with values"][0]["messages"],
    ],
)
def test_messages_read_as_they_do_in_python(tmp_path, chat):
    assert said(turns_of(save(tmp_path / "a.json", chat))) == list(map(read_message, chat))


def test_a_named_list_or_transcript_gives_its_turns(tmp_path):
    both = {"chosen": [{"role": role, "content": text} for role, text in ROLES], "rejected": [{"content": "No."}]}
    with pytest.raises(InputError, match="--text-column"):
        turns_of(path := save(tmp_path / "a.jsonl", both))
    assert said(turns_of(path, text_column="chosen")) == ROLES
    save(path, {"chosen": f"\n\nHuman: {ONE}\n\nAssistant: {TWO}\nNote: soon", "rejected": "\n\nHuman: Hi"})
    assert said(turns_of(path, text_column="chosen")) == [("Human", ONE), ("Assistant", f"{TWO}\nNote: soon")]


def test_a_cell_is_a_transcript_only_beyond_doubt(tmp_path):
    path = save(tmp_path / "a.csv", f'ticket,transcript\n7,"Ana Li: {ONE}\nBo Ek: {TWO}"\n')
    assert turns_of(path) == [("7", *turn) for turn in CHAT[:2]] and len(turns_of(path, speaker_column="none")) == 1
    report = "Steps: plug it in\nExpected: light\nActual: smoke"
    assert texts(turns_of(save(path, f'text\n"{report}"\n'))) == [report]


def test_users_map_their_own_json(tmp_path):
    log = [{"by": {"nick": name}, "said": {"plain": text}, "kind": "chat"} for name, text in CHAT]
    fields = ["text=said.plain", "speaker=by.nick", "keep=kind == 'chat'"]
    path = save(tmp_path / "a.json", {"cases": [{"ref": "A7", "log": [*log, {"kind": "status"}]}]})
    rows = turns_of(path, mapping=["conversations=cases", "conversation=ref", "turns=log", *fields])
    assert rows == [("A7", *turn) for turn in CHAT]
    path = save(tmp_path / "a.jsonl", "\n".join(json.dumps(each | {"ticket": n}) for n, each in enumerate(log)))
    assert names(turns_of(path, mapping=fields)) == ["0", "1", "2"]
    for word, message in {"words=a": "the fields are", "text=a..b": "not a JMESPath", "turns=a": "no turns"}.items():
        with pytest.raises(InputError, match=message):
            turns_of(path, mapping=[word])


def test_mostly_blank_turns_say_where_the_text_may_be(tmp_path):
    chat = {"messages": [{"role": role, "content": [{"type": "text", "words": text}]} for role, text in ROLES]}
    with pytest.raises(InputError, match=r"3 of 3 turns.*--mapping 'text=content\[\]\.words'"):
        turns_of(path := save(tmp_path / "a.json", chat))
    assert said(turns_of(path, mapping=["text=content[].words"])) == ROLES
    with pytest.raises(InputError, match=r"2 of 3 turns.*may be in notes"):
        turns_of(path := save(tmp_path / "a.csv", "comment,notes\n,Late\n,Rude\nFine,\n"))
    assert texts(turns_of(path, text_column="comment")) == ["", "", "Fine"]


@pytest.mark.parametrize("column", ["text", "speaker", "conversation", "time", "label"])
@pytest.mark.parametrize("value", [{"odd": 1}, [[1]]])
def test_a_nested_value_is_refused_by_its_column(tmp_path, column, value):
    record = {"text": "Hi", "speaker": "Ana"} | {column: value}
    with pytest.raises(InputError, match=f"'{column}'"):
        rows_of(save(tmp_path / "a.jsonl", record))
