import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import torch
from huggingface_hub import InferenceClient
from serving import JSON, Client, read_answer, serving, wait_until
from test_languages import CHAT as MIXED
from tiny import LABELS, ROOT, make_model, recognizer_of, scores, ticket_rows

import emoberta_cnn
from emoberta_cnn.server.listening import choose_address
from emoberta_cnn.server.options import KEY_VARIABLE, ServerOptions


def chat(seed=0, size=6):
    return [{"speaker": row["author"], "text": row["message"]} for row in ticket_rows(size, seed)]


def assert_same(turns, predictions):
    assert len(turns) == len(predictions)
    for turn, prediction in zip(turns, predictions, strict=True):
        expected = prediction.to_dict()
        assert turn.pop("scores") == pytest.approx(expected.pop("scores"), abs=1e-4)
        assert turn == pytest.approx(expected, abs=1e-4)


def by_label(ranked):
    return {each["label"]: each["score"] for each in ranked}


@pytest.fixture(scope="module")
def onnx(model_dir):
    return emoberta_cnn.load(model_dir, engine="onnx")


@pytest.fixture(scope="module")
def client(onnx):
    with serving(onnx) as client:
        yield client


@contextmanager
def held(recognizer, monkeypatch):
    """The model waits until the block ends, and fails on the word `poison`."""
    release, score = threading.Event(), recognizer.scorer.score

    def slow(turns, *rest, **named):
        release.wait(20)
        if poisoned := [turn.text for turn in turns if "poison" in turn.text]:
            raise RuntimeError(poisoned[0])
        return score(turns, *rest, **named)

    monkeypatch.setattr(recognizer.scorer, "score", slow)
    try:
        yield
    finally:
        release.set()


def test_predict_has_the_shapes_of_text_embeddings_inference(client, onnx):
    alone = pytest.approx(onnx.predict(["late box"])[0].scores, abs=1e-4)
    pair = [{"speaker": "A", "text": "awful"}, {"speaker": "B", "text": "late box"}]
    after = pytest.approx(onnx.predict(pair)[1].scores, abs=1e-4)
    for inputs, expected in (("late box", alone), (["late box"], alone), (["awful", "late box"], after)):
        status, ranked = client.send("/predict", {"inputs": inputs, "truncate": None})
        assert status == 200 and by_label(ranked) == expected
        assert ranked == sorted(ranked, key=lambda each: -each["score"])
    _, batch = client.send("/predict", {"inputs": [["late box"], ["awful", "late box"]]})
    assert list(map(by_label, batch)) == [alone, after]


@pytest.mark.parametrize("text", ["late box", "the order " * 50 + "awful " * 40 + "great " * 70])
def test_raw_scores_are_the_models_logits(client, recognizer, text):
    _, ranked = client.send("/predict", {"inputs": text, "raw_scores": True})
    with torch.no_grad():
        logits = recognizer.scorer.engine.model(**recognizer.scorer.tokenizer(text, return_tensors="pt")).logits
    assert [by_label(ranked)[label] for label in LABELS] == pytest.approx(logits[0].tolist(), abs=1e-4)


@pytest.mark.parametrize("path", ["", "/predict"])
def test_the_hubs_inference_client_works(client, onnx, path):
    theirs, (expected,) = InferenceClient(client.url + path, api_key="unused"), onnx.predict(["late box"])
    found = {each.label: each.score for each in theirs.text_classification("late box")}
    assert found == pytest.approx(expected.scores, abs=1e-4)
    (logit,) = theirs.text_classification("late box", top_k=1, function_to_apply="none")
    (squashed,) = theirs.text_classification("late box", top_k=1, function_to_apply="sigmoid")
    assert logit.label == expected.emotion and squashed.score == pytest.approx(1 / (1 + np.exp(-logit.score)))


def test_a_model_that_would_cut_a_text_must_be_told_to(backbones):
    with serving(recognizer_of(*make_model(backbones["bert"], whole_turns=False))) as client:
        sent = [{}, {"truncate": True, "truncation_direction": "Left"}, {"truncate": True}]
        assert [client.send("/predict", {"inputs": "box " * 99} | each)[0] for each in sent] == [413, 413, 200]


def test_a_conversation_gets_the_fields_of_a_prediction_and_text_stays_text(client, onnx):
    messages = [
        {"role": "system", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": "<s> half an emoji \ud83d\x00"}]},
        {"speaker": 7, "text": " "},
        "awful " * 200,
        *chat(),
    ]
    for _ in range(2):
        assert_same(client.turns(messages), onnx.predict(messages))
    assert client.turns([]) == [] and client.send("/predict", {"inputs": "\ud83d"})[0] == 200


@pytest.mark.parametrize("name", ["onnx", "recognizer"])
def test_a_chat_sent_again_encodes_only_its_new_turn(name, request, monkeypatch):
    recognizer, messages, tokens = request.getfixturevalue(name), chat(), []
    engine, expected = recognizer.scorer.engine, recognizer.predict(messages)
    extend, run = engine.extend_many, engine.run
    with serving(recognizer) as client:
        client.turns(messages[:10])
        monkeypatch.setattr(engine, "extend_many", lambda jobs: tokens.extend(len(i) for i, _ in jobs) or extend(jobs))
        monkeypatch.setattr(engine, "run", lambda chunks: tokens.extend(len(c.ids) for c in chunks) or run(chunks))
        for count in range(11, len(messages) + 1):
            assert_same(client.turns(messages[:count]), expected[:count])
        client.turns(messages)
        # A turn has 9 tokens, and one that opens a chunk comes after up to 8 of context.
        assert len(tokens) == len(messages) - 10 and np.median(tokens) == 9 and 9 < max(tokens) <= 17
        edited = [*messages[:3], "great", *messages[4:]]
        assert_same(client.turns(edited), recognizer.predict(edited))


@pytest.mark.parametrize("layout", ["window", "utterance"])
def test_the_other_layouts_agree_as_a_chat_grows(backbones, layout):
    future = {"future_turns": 1} if layout == "window" else {}
    recognizer = recognizer_of(*make_model(backbones["bert"], layout=layout, **future))
    with serving(recognizer) as client:
        for count in (3, 4, 4):
            assert_same(client.turns(chat()[:count]), recognizer.predict(chat()[:count]))


def test_many_clients_get_their_own_answers_within_the_caches_bound(onnx):
    chats = [chat(seed % 6, 3) for seed in range(8)]
    with serving(onnx, cache_mb=0.1) as client, ThreadPoolExecutor(8) as pool:

        def talk(messages):
            return [client.turns(messages[: count + 1])[-1] for count in range(len(messages))]

        for turns, expected in zip(pool.map(talk, chats), onnx.predict_many(chats), strict=True):
            assert_same(turns, expected)
        assert 30_000 < client.metric("emoberta_cache_bytes") <= 100_000


def test_other_languages_go_to_the_other_model(bundled):
    recognizer = emoberta_cnn.load(engine="torch")
    with serving(recognizer) as client:
        for count in range(1, len(MIXED) + 1):
            assert_same(client.turns(MIXED[:count]), recognizer.predict(MIXED[:count]))
        german = MIXED[1]["text"]
        expected = scores(emoberta_cnn.load("multilingual", engine="torch").predict([german]))[0]
        found = by_label(client.send("/predict", {"inputs": german})[1])
        assert [found[label] for label in LABELS] == pytest.approx(expected, abs=1e-4)


def test_waiting_requests_share_a_batch_but_not_a_failure_and_overload_is_refused(onnx, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("emoberta_cnn"), "handlers", [caplog.handler])
    texts = [*(each["text"] for each in chat()[:7]), "poison secret"]
    expected = onnx.predict_many([text] for text in texts[:-1])
    with serving(onnx, max_requests=8) as client, ThreadPoolExecutor(8) as pool:
        with held(onnx, monkeypatch):
            answers = []
            for text in texts:
                answers.append(pool.submit(client.send, "/predict", {"inputs": text}))
                wait_until(lambda: client.metric("emoberta_requests_under_way") == len(answers))
            status, refusal = client.send("/predict", {"inputs": "box"})
            assert (status, refusal["error_type"]) == (429, "overloaded") and client.send("/health")[0] == 200
        *good, (status, failure) = (each.result() for each in answers)
        assert [by_label(ranked) for _, ranked in good] == [pytest.approx(own.scores, abs=1e-4) for (own,) in expected]
        assert status == 424 and "RuntimeError" in caplog.text and "secret" not in caplog.text + str(failure)
        assert client.metric("emoberta_batch_requests_count") <= 4
        assert client.metric('emoberta_requests_total{route="/predict",status="200"}') == 7


def test_too_much_waiting_text_is_overload_too(onnx, monkeypatch):
    body = {"inputs": "box " * 20}
    with serving(onnx, max_body_bytes=100) as client, ThreadPoolExecutor(8) as pool:
        with held(onnx, monkeypatch):
            answers = [pool.submit(client.send, "/predict", body) for _ in range(8)]
            wait_until(lambda: client.metric("emoberta_requests_under_way") == 8)
            assert client.send("/predict", body)[0] == 429
        assert {each.result()[0] for each in answers} == {200} and client.send("/predict", body)[0] == 200


BAD = [
    ("/predict", b'{"inputs": "box",', 400, "at character 17"),
    ("/predict", b'{"inputs": "\xff"}', 400, "utf-8"),
    ("/predict", b"[" * 100_000, 400, "not JSON"),
    ("/predict", b"[]", 422, "the body"),
    ("/predict", b"", 422, "the body"),
    ("/predict", {"input": "box"}, 422, "inputs: Field required"),
    *[("/predict", {"inputs": each}, 422, "a pair") for each in (3, [], [[]], ["a", "b", "c"], [["a"], "b"])],
    ("/predict", {"inputs": [["a"], [" "]]}, 422, "text 1 is blank"),
    ("/predict", {"inputs": "a", "parameters": {"top_k": 0}}, 422, "parameters.top_k"),
    ("/predict", {"inputs": [["a"]] * 1001}, 413, "1,000"),
    ("/conversations", {"messages": "box"}, 422, "messages: Input should be a valid list"),
    ("/conversations", {"messages": ["a", {"message": "b"}]}, 422, "messages.1: a turn must be"),
    ("/conversations", {"messages": [{"text": 3}]}, 422, "messages.0: a message's text"),
    ("/conversations", {"messages": [{"text": "a", "speaker": ["b"]}]}, 422, "speaker"),
    ("/conversations", {"messages": ["a"] * 5001}, 413, "5000"),
    ("/nowhere", {}, 404, "Not Found"),
]


@pytest.mark.parametrize(("path", "body", "status", "fault"), BAD, ids=range(len(BAD)))
def test_a_bad_request_is_told_its_fault(client, path, body, status, fault):
    found, answer = client.send(path, body)
    assert found == status and fault in answer["error"] and answer["error_type"] == "validation"


def test_a_body_that_is_too_large_too_slow_or_not_json_is_refused_unread(client, monkeypatch):
    monkeypatch.setattr("emoberta_cnn.server.gate.BODY_SECONDS", 0.05)
    for size, status in ((10**9, 413), (10, 408)):
        assert client.send("/predict", b"", JSON | {"Content-Length": size})[0] == status
    assert client.send("/predict", iter([b" " * 600_000] * 2))[0] == 413  # in chunks, so of no stated length
    assert client.send("/predict", {"inputs": "box"}, {"Content-Type": "text/plain"})[0] == 415
    assert client.metric("emoberta_requests_under_way") == 0


def test_a_key_guards_the_model_and_the_metrics(onnx):
    with serving(onnx, key="sesame") as client:
        for path, body in (("/", {"inputs": "a"}), ("/conversations", {"messages": ["a"]}), ("/metrics", None)):
            given = ("", "Bearer sesam", "Bearer é", "sesame", "Bearer sesame")
            assert [client.send(path, body, JSON | {"Authorization": key})[0] for key in given] == [401] * 4 + [200]
        for path, part in (("/", 'id="key"'), ("/docs", "swagger"), ("/health", "ok"), ("/openapi.json", "Bearer")):
            status, page = client.send(path)
            assert status == 200 and part in str(page) and "sesame" not in str(page) and "https://" not in str(page)


def test_it_listens_beyond_loopback_only_with_a_key_or_when_told(refused, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, " ")
    assert "--allow-unauthenticated" in refused("serve", "--host", "0.0.0.0", "--model", "no/such/model")
    for options, key in (({}, "sesame"), ({"allow_unauthenticated": True}, None)):
        assert choose_address(ServerOptions(host="0.0.0.0", **options), key)[4] == ("0.0.0.0", 8000)
    assert choose_address(ServerOptions(), None)[4] == ("127.0.0.1", 8000)


def test_a_server_that_cannot_start_says_why(refused, client, monkeypatch):
    assert "cannot listen" in refused("serve", "--port", client.port)
    assert "only to a Hub model" in refused("serve", "--port", 0, "--revision", "v1")
    assert "--port" in refused("serve", "--port", 70000)
    monkeypatch.delitem(sys.modules, "emoberta_cnn.server.app")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert ".[serve]" in refused("serve")


def test_sigterm_finishes_what_was_accepted_and_no_text_is_logged(model_dir, onnx):
    command = [sys.executable, "-m", "emoberta_cnn", "serve", "--model", model_dir, "--engine", "onnx", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            client = Client(int(next(line for line in server.stdout if "Listening" in line).rpartition(":")[2]))
            assert client.send("/predict?q=secret", b'{"secret')[0] == 400
            body, connection = json.dumps({"messages": ["secret box"]}).encode(), client.connect()
            connection.request("POST", "/conversations", body[:5], JSON | {"Content-Length": len(body)})
            wait_until(lambda: client.metric("emoberta_requests_under_way") == 1)
            server.send_signal(signal.SIGTERM)
            wait_until(lambda: is_closed(client))
            connection.send(body[5:])
            assert_same(read_answer(connection)[1]["turns"], onnx.predict(["secret box"]))
            assert server.wait(20) == 0 and server.stdout.read() == ""
        finally:
            server.kill()


def is_closed(client):
    try:
        client.send("/health")
    except ConnectionError:
        return True
    return False
