import io
import json
import re
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from datasets import ClassLabel, Dataset
from pyarrow import parquet
from tiny import LABELS, ROOT, make_model, python, read_csv, scores, ticket_rows, two_processes, write_csv

import emoberta_cnn

ANSWERS = ["emotion", "confidence", "p_anger", "p_joy", "p_neutral", "trouble", "upset", "language"]
RISKY = ["=1+1", "+1", "-great", "@ana", "a\r\nb ", "</script><b>x", "\x1b[2Jhi"]


def test_rows_keep_their_order_and_columns_and_get_their_conversation_s_context(predict, recognizer, tmp_path):
    (tmp_path / "in.csv").write_text(
        "Dialogue_ID,Speaker,Utterance,Emotion\n1,Ana,late,x\n2,Bo,great,y\n1,Bo,,z\n1,Bo,awful,\n"
    )
    _, notes = predict(tmp_path / "in.csv", "-o", tmp_path / "out.csv")
    rows = read_csv(tmp_path / "out.csv")

    assert list(rows[0]) == [
        "Dialogue_ID",
        "Speaker_input",
        "Utterance",
        "Emotion_input",
        "conversation",
        "speaker",
        "text",
        *ANSWERS,
    ]
    assert [row["Emotion_input"] for row in rows] == ["x", "y", "z", ""] and rows[2]["emotion"] == ""
    expected = recognizer.predict([{"speaker": "Ana", "text": "late"}, {"speaker": "Bo", "text": "awful"}])[1]
    assert {label: float(rows[3][f"p_{label}"]) for label in LABELS} == pytest.approx(expected.scores, abs=1e-4)
    assert "text='Utterance'" in notes

    predict(tmp_path / "out.csv", "-o", tmp_path / "again.csv")
    assert [row["p_joy"] for row in read_csv(tmp_path / "again.csv")] == [row["p_joy"] for row in rows]


def test_text_stays_text_in_every_output(predict, tmp_path):
    source = write_csv(tmp_path / "in.csv", ({"speaker": "=Ana", "text": text, "balance": "-5"} for text in RISKY))
    for suffix in ("csv", "jsonl", "parquet", "html"):
        predict(source, "-o", tmp_path / f"out.{suffix}")

    rows = read_csv(tmp_path / "out.csv")
    assert [row["text"] for row in rows] == [f"'{text}" for text in RISKY[:4]] + RISKY[4:]
    assert (rows[0]["speaker"], rows[0]["balance"]) == ("'=Ana", "-5")
    assert [json.loads(line)["text"] for line in (tmp_path / "out.jsonl").read_text().splitlines()] == RISKY
    assert parquet.read_table(tmp_path / "out.parquet")["text"].to_pylist() == RISKY
    data = re.search(r'type="application/json">(.*?)</script>', (tmp_path / "out.html").read_text(), re.S)[1]
    assert "<" not in data and ["".join(turn[2]) for turn in json.loads(data)["conversations"][0]["turns"]] == RISKY
    assert "\x1b" not in predict(source)[0]


def test_values_keep_their_types(predict, tmp_path):
    records = [
        {"text": "a", "id": 2**60 + 1, "tags": ["x"], "odd": 1},
        {"text": "b", "id": None, "tags": [], "odd": "one"},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    predict(tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl")
    assert [
        {key: row[key] for key in records[0]}
        for row in map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    ] == records
    _, notes = predict(tmp_path / "in.jsonl", "-o", tmp_path / "out.parquet")
    table = parquet.read_table(tmp_path / "out.parquet").to_pydict()
    assert (table["id"], table["tags"], table["odd"]) == (
        [2**60 + 1, None],
        [["x"], []],
        ["1", "one"],
    ) and "as text: odd" in notes


def test_standard_input_gives_a_transcript_and_a_cut_is_reported(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Ana: great\nBo: " + b"late " * 99)))
    _, output, notes = cli("predict", "-", "--model", ROOT / "tests/released/model-1")
    assert re.match(r"(anger|joy|neutral) +\d+%  trouble +\d+% (upset|     )  Ana: great\n", output)
    assert "1 turns were cut" in notes and "rows 2" in notes


def test_each_word_gets_its_own_tokens_pull(recognizer):
    from emoberta_cnn.inference.words import WordFinder

    text = " great\n😀  a\x92b late"
    sizes = [len(recognizer.scorer.tokenizer.encode_texts([word])[0]) for word in text.split()]
    assert sum(sizes) == len(recognizer.scorer.tokenizer.encode_texts([text])[0])
    attributions = np.repeat([1.0, 0, -1, 3], sizes)
    assert [text[slice(*span)] for span in WordFinder(recognizer.scorer.tokenizer).strongest(text, attributions)] == [
        "great",
        "late",
    ]


def test_mistakes_are_refused_and_nothing_is_lost(refused, model_dir, backbones, tickets, tmp_path):
    before = tickets.read_bytes()
    (tmp_path / "link.csv").symlink_to(tickets)
    assert "is an input" in refused("predict", tickets, "-o", tmp_path / "link.csv")
    assert ".jsonl" in refused("predict", tickets, "-o", tmp_path / "out.doc")
    assert "no such file" in refused("predict", tmp_path / "absent.csv")
    assert "not an EmoBERTa-CNN model" in refused("predict", tickets, "--model", backbones["bert"])
    assert "agent, ana" in refused(
        "predict", tickets, "--model", model_dir, "-o", tmp_path / "a.html", "--speakers", "Zed"
    )
    assert tickets.read_bytes() == before and [each.name for each in tmp_path.iterdir()] == ["link.csv"]


def test_an_interrupted_write_leaves_the_old_output(cli, model_dir, tickets, tmp_path, monkeypatch):
    def dying(table, file):
        file.write("half")
        raise KeyboardInterrupt

    monkeypatch.setattr("emoberta_cnn.output.tables.write_csv", dying)
    (tmp_path / "out.csv").write_text("old")
    assert cli("predict", tickets, "--model", model_dir, "-o", tmp_path / "out.csv")[0] == 130
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"out.csv": "old"}


def test_a_20000_turn_conversation(predict, recognizer, tmp_path):
    rows = [{"speaker": "AB"[number % 2], "text": f"late {number % 7}"} for number in range(20_000)]
    predict(write_csv(tmp_path / "in.csv", rows), "-o", tmp_path / "out.csv")
    last = read_csv(tmp_path / "out.csv")[-1]
    assert float(last["p_joy"]) == pytest.approx(recognizer.live(rows[:-1]).add(**rows[-1]).scores["joy"], abs=1e-4)


def test_two_processes_write_the_file_that_one_does(predict, model_dir, tmp_path):
    source = write_csv(tmp_path / "in.csv", ticket_rows(1300))
    predict(source, "-o", tmp_path / "one.csv")
    two_processes("-m", "emoberta_cnn", "predict", source, "--model", model_dir, "-o", tmp_path / "two.csv")
    assert (tmp_path / "two.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def test_help_imports_no_heavy_library():
    code = "import sys; from emoberta_cnn.cli import make_parser; make_parser().format_help(); print(*sys.modules)"
    assert {"torch", "transformers", "datasets", "numpy"}.isdisjoint(python("-c", code).split())


def test_a_built_graph_runs_without_pytorch(predict, model_dir, tickets):
    predict(tickets, "--device", "cpu")
    words = ["predict", str(tickets), "--model", str(model_dir), "--device", "cpu"]
    output = python(
        "-c", f"import sys; from emoberta_cnn.cli import main; main({words}); print('torch' in sys.modules)"
    )
    assert output.endswith("False\n")


def test_a_dataframe_and_a_dataset_come_back_with_answers(recognizer):
    frame = pd.DataFrame(
        {"Author": ["Ana", "Bo", "Ana"], "said": ["late", None, "great"], "Emotion": [0, 1, 0]}, index=[7, 8, 9]
    )
    expected = [
        each.emotion
        for each in recognizer.predict([{"speaker": "Ana", "text": text} for text in ("late", "", "great")])
    ]
    result = recognizer.predict(frame, text_column="said")
    assert list(result.index) == [7, 8, 9] and list(frame) == ["Author", "said", "Emotion"]
    assert result.emotion.fillna("").tolist() == [
        each or "" for each in expected
    ] and result.Emotion_input.tolist() == [0, 1, 0]
    dataset = Dataset.from_pandas(frame, preserve_index=False).cast_column("Emotion", ClassLabel(names=["a", "b"]))
    result = recognizer.predict(dataset, text_column="said")
    assert list(result["emotion"]) == expected and result.features["Emotion_input"] == dataset.features["Emotion"]


@pytest.mark.parametrize("wrong", [[["Ana", "hi"]], "hi", {"text": "hi"}, [{"message": "hi"}], None])
def test_a_wrong_shape_names_the_right_ones(recognizer, wrong):
    with pytest.raises(TypeError, match=r'"speaker".*"role"'):
        recognizer.predict(wrong)


@pytest.mark.parametrize("engine", ["torch", "onnx"])
def test_chats_share_a_model_across_threads(model_dir, engine):
    recognizer = emoberta_cnn.load(model_dir, engine=engine, device="cpu")
    chats = [[{"speaker": row["author"], "text": row["message"]} for row in ticket_rows(5, seed)] for seed in range(6)]

    def talk(turns):
        chat = recognizer.live()
        return [chat.add(**turn) for turn in turns]

    with ThreadPoolExecutor(6) as pool:
        for live, batch in zip(pool.map(talk, chats), recognizer.predict_many(chats), strict=True):
            np.testing.assert_allclose(scores(live), scores(batch), atol=1e-4)


def test_a_live_chat_encodes_only_the_new_turn_and_keeps_its_memory_flat(model_dir, monkeypatch):
    recognizer = emoberta_cnn.load(model_dir, engine="onnx")
    chat, extend, lengths = recognizer.live(), recognizer.scorer.engine.extend, []
    with monkeypatch.context() as patch:
        patch.setattr(
            recognizer.scorer.engine, "extend", lambda ids, cache: lengths.append(len(ids)) or extend(ids, cache)
        )
        for _ in range(3):
            chat.add("the box")
    assert len(set(lengths)) == 1

    tracemalloc.start()
    for number in range(2000):
        chat.add("the box", speaker=f"guest {number}")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 100_000


def test_the_graph_used_longest_ago_is_evicted(backbones, tmp_path, monkeypatch):
    monkeypatch.setattr("emoberta_cnn.inference.engines.KEPT_GRAPHS", 2)
    monkeypatch.setattr("emoberta_cnn.inference.engines.cache_folder", lambda _: tmp_path)
    for name in "abc":
        for part in make_model(backbones["bert"]):
            part.save_pretrained(tmp_path / name)
    graphs = {name: Path(emoberta_cnn.load(tmp_path / name, engine="onnx").scorer.engine.path) for name in "abac"}
    assert [graphs[name].exists() for name in "abc"] == [True, False, True]


def test_a_changed_model_gets_a_new_graph(backbones, tmp_path):
    results = []
    for pooling in ("max", "mean"):
        for part in make_model(backbones["bert"], pooling=pooling):
            part.save_pretrained(tmp_path)
        results.append(
            [scores(emoberta_cnn.load(tmp_path, engine=name).predict(["late box"])) for name in ("onnx", "torch")]
        )
    np.testing.assert_allclose(*results[1], atol=1e-4)
    assert abs(results[0][0] - results[1][0]).max() > 1e-3
