"""Both pages in a browser. The scores are made up from each turn's words, so that the tests know what to expect."""

import re
import shutil
from types import SimpleNamespace

import pytest
from tiny import write_csv

from emoberta_cnn.data.loading import load_data
from emoberta_cnn.data.options import ReadOptions
from emoberta_cnn.data.source import read
from emoberta_cnn.data.table import turn_weights
from emoberta_cnn.evaluation.comparison import distinct_names, verdict
from emoberta_cnn.inference.scoring import Scores
from emoberta_cnn.models.scheme import LabelScheme
from emoberta_cnn.output import colours
from emoberta_cnn.output.labelling import labelling_order
from emoberta_cnn.output.page import write_page
from emoberta_cnn.output.page_data import page_data
from emoberta_cnn.output.predictions import Predictions
from emoberta_cnn.output.speakers import CountedSpeakers
from emoberta_cnn.output.times import turn_times

SCHEME = LabelScheme(["anger", "joy", "neutral"], ["anger"], 0.3)
CUES = {"awful": [0.9, 0.02, 0.08], "late": [0.4, 0.1, 0.5], "great": [0.02, 0.9, 0.08], "": [0.05, 0.05, 0.9]}
WORST, MILD, CALM = (f"support-ticket-2025-eu-west-customer-care-00{number}" for number in (1, 2, 3))
RISKY = ["=1+1", "<p>great</p><blockquote>old</blockquote>", "</script><img src=x>", "a\r\n-- \nb "]
CHATS = {
    CALM: ("Sam", "2025-03-03", ["שלום, great!", "Hello", *RISKY]),
    MILD: ("Sam", "2025-03-04", ["It is late", "Sorry", "😀 It isn\u2019t here", "Sent"]),
    WORST: ("Kim", "2025-03-06", ["Hello"] * 230 + ["This is awful", "Sorry", "Still awful", "It isn't ours", "Bye"]),
}
ROWS = [
    {"chat": name, "time": f"{day} 10:00", "speaker": speaker, "role": role, "text": text}
    for name, (agent, day, texts) in CHATS.items()
    for place, text in enumerate(texts)
    for speaker, role in [(agent, "agent") if place % 2 else ("Ana", "customer")]
]
CURRENT = ".turn[aria-current=true]:visible"
# The least contrast, by WCAG's formula, of any visible text, and of any of the given colours on any background.
CONTRAST = """(marks) => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((value) => value / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4))
    .reduce((sum, value, place) => sum + value * [0.2126, 0.7152, 0.0722][place], 0.05);
  const ratio = (a, b) => Math.max(light(a) / light(b), light(b) / light(a));
  const behind = (element) => {
    const own = getComputedStyle(element).backgroundColor;
    return own === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : own;
  };
  const texts = [...document.body.querySelectorAll("*")].filter((element) => element.checkVisibility()
    && [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim()));
  const grounds = [document.body, ...document.querySelectorAll(".turn")].map(behind);
  return [Math.min(...texts.map((element) => ratio(getComputedStyle(element).color, behind(element)))),
    Math.min(...marks.flatMap((mark) => [...new Set(grounds)].map((ground) => ratio(mark, ground))))];
}"""


def made_up_scores(texts, scheme=SCHEME):
    scores = Scores.empty(scheme, len(texts))
    scores.probabilities[:] = [next(own for cue, own in CUES.items() if cue in text) for text in texts]
    scores.languages[:] = "en"
    return scores


def make_page(folder, rows=ROWS, scheme=SCHEME):
    options = ReadOptions(keep_markup=True)
    words = SimpleNamespace(spans=lambda _, text: [re.search(r"\S+\s*$", text).span()])
    with read(write_csv(folder / "chats.csv", rows), options) as source:
        predictions = Predictions(source, made_up_scores([row["text"] for row in rows], scheme))
        data = page_data(predictions, CountedSpeakers(source.speakers), words, options, "chats.csv", "fast")
    write_page(data, folder / "page.html")
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser):
    context = browser.new_context()
    context.set_default_timeout(10_000)
    return context.new_page()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    return make_page(tmp_path_factory.mktemp("page"))


@pytest.fixture
def page(tab, address):
    """The page of `ROWS`, with no labels yet. A script error, a breach of its policy or a request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url.startswith(("file:", "blob:", "data:")) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(address)
    yield tab
    tab.evaluate("localStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def said(page):
    return page.text_content(f"{CURRENT} .said")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def is_in_sight(page, selector):
    return page.locator(selector).first.evaluate(
        """(element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def downloaded(page, folder):
    with page.expect_download() as download:
        page.click("#download")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def check_legible(page):
    palette = {*colours.USUAL.values(), *colours.SPARE}
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        text, marks = page.evaluate(CONTRAST, [str(tuple(bytes.fromhex(colour[1:]))) for colour in palette])
        assert text >= 4.5 and marks >= 3, (scheme, text, marks)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_it_opens_where_the_worst_conversation_went_wrong(page):
    assert page.text_content("#totals") == "Upset turns in 2 of 3 conversations · 245 turns · model fast"
    assert texts(page, "h1") == ["chats.csv"] and texts(page, "#list .name") == [WORST, MILD, CALM]
    assert texts(page, "#list .quote")[:2] == ["This is awful", "It is late"]
    assert said(page) == "This is awful" and is_in_sight(page, f"{CURRENT} .said")
    assert "#231 · 10:00" in page.text_content(CURRENT) and texts(page, ".turn .pull") == ["awful", "awful"]
    page.click("#next")
    assert said(page) == "Still awful" and page.text_content("#step-count") == "2 of 2 upset"
    page.click(".strip > *")
    assert "#1 " in page.text_content(CURRENT) and len(texts(page, ".turn")) == 200


def test_filters_are_in_the_address_and_follow_back(page):
    page.select_option("#only", "upset")
    assert texts(page, ".turn .said") == ["This is awful", "Still awful"]
    page.select_option("#only", "shifts")
    assert texts(page, ".turn .said") == ["This is awful", "Bye"]
    page.select_option("#only", "")
    page.click(f"#list >> text={MILD}")
    page.select_option("#who", "others")
    page.reload()
    assert texts(page, ".turn .said") == ["Sorry", "Sent"]
    page.select_option("#who", "@Ana")
    assert texts(page, ".turn .speaker") == ["Ana", "Ana"]
    for _ in range(3):
        page.go_back()
    assert page.text_content("#title") == WORST


def test_a_search_marks_its_matches_with_either_apostrophe(page):
    page.fill("#search", "ISN'T")
    assert texts(page, "#list mark") == ["isn't", "isn\u2019t"] and is_in_sight(page, "#turns mark")
    page.fill("#search", "isn\u2019t here")
    assert page.text_content("#title") == MILD and texts(page, "#turns mark") == ["isn\u2019t here"]
    page.fill("#search", "is awf")
    assert texts(page, "#turns mark") == ["is ", "awf"]
    page.fill("#search", "(none")
    assert page.text_content("#list") == "Nothing matches." and page.is_hidden("#conversation")


def test_the_focus_follows_the_arrows(page):
    press(page, "ArrowDown")
    assert texts(page, "#list :focus .name") == texts(page, "#title") == [MILD]
    press(page, "ArrowRight", "ArrowDown")
    assert texts(page, ".turn:focus .said") == ["Sorry"]
    press(page, "p")
    assert texts(page, ".turn:focus .said") == ["It is late"]
    press(page, "ArrowLeft", "ArrowUp", "/", "c")
    assert page.input_value("#search") == "c" and page.is_hidden("#download")
    assert page.locator("#list [tabindex='0'], #turns [tabindex='0']").count() == 2


def test_the_overview_leads_to_a_day_s_and_an_agent_s_conversations(page):
    page.click("text=Overview")
    assert texts(page, "#periods > *") == ["0%", "50%", "", "2%"] and texts(page, "#agents th") == ["Kim", "Sam"]
    page.click("#periods a >> nth=1")
    page.wait_for_selector("#narrowed >> text=4 Mar 2025")
    assert texts(page, "#list .name") == [MILD]
    page.go_back()
    page.click("#agents >> text=Sam")
    page.wait_for_selector("#narrowed >> text=Sam")
    assert texts(page, "#list .name") == [MILD, CALM]


def test_text_stays_text_and_runs_in_its_own_direction(page, tmp_path):
    names = {"chat": "<u>&turn=2", "speaker": "<i>"}
    page.goto(make_page(tmp_path, [names | {"text": text} for text in ["שלום, great!", *RISKY]]))
    assert texts(page, ".turn .said")[1:] == RISKY and texts(page, "#title") == [names["chat"]]
    assert page.locator("img, u, i, blockquote").count() == 0 and texts(page, ".said:dir(rtl)") == ["שלום, great!"]


@pytest.mark.parametrize("width", [390, 800, 1280])
def test_every_view_is_legible(page, width):
    page.set_viewport_size({"width": width, "height": 720})
    page.fill("#search", "awful")
    check_legible(page)
    press(page, "Enter", "c")
    assert is_in_sight(page, f"{CURRENT} .said") and page.locator(f"{CURRENT} .said").bounding_box()["width"] > 300
    check_legible(page)
    press(page, "ArrowLeft")
    assert is_in_sight(page, "#list :focus")
    for view in ("overview", "label", "key"):
        page.dispatch_event(f"[data-view={view}]", "click")
        check_legible(page)


def test_labels_outlast_a_reload_and_train_and_evaluate_take_them(page, tmp_path, train, cli, model_dir):
    page.click(f"#list >> text={MILD}")
    page.click(".editor >> text=anger")
    press(page, "ArrowDown", "2", "u", "ArrowDown")
    page.fill(".editor input", " Let  Down")
    press(page, "Enter")
    page.click(f"#list >> text={CALM}")
    press(page, "ArrowDown", "1", "ArrowUp", "c")
    page.reload()
    assert page.text_content(f"{CURRENT} .yours") == "✓ joy" and "let down" in page.text_content(".editor")

    path = downloaded(page, tmp_path)
    table = load_data(path).table("all")
    assert [(row["conversation"], row["speaker"], row["text"]) for row in table] == [
        (row["chat"], row["speaker"], row["text"]) for row in ROWS if row["chat"] != WORST
    ]
    assert list(table["label"]) == ["joy", "anger", *[None] * 4, "anger", None, "let down", None]
    assert "4 labelled turns" in cli("evaluate", path, "--model", model_dir, "--engine", "torch")[1]
    train(data=path, num_train_epochs=1)
    assert (tmp_path / "out/model.safetensors").exists()


def test_labels_follow_the_data_into_another_tab_and_another_model_s_page(page, address, tmp_path):
    other = page.context.new_page()
    other.goto(address)
    press(other, "ArrowRight", "2")
    page.wait_for_selector("text=Download 1 label")
    other.close()
    page.goto(make_page(tmp_path, scheme=LabelScheme(["bad", "good", "none"], ["bad"])))
    assert page.text_content(f"{CURRENT} .yours") == "✓ joy"
    page.goto(make_page(tmp_path, ROWS[1:]))
    assert page.is_hidden("#download")


def test_a_reader_is_told_if_labels_cannot_be_kept(page):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    press(page, "ArrowRight", "c")
    assert page.is_visible("#unsaved") and page.text_content("#download") == "Download 1 label"
    with page.expect_download():
        page.click("#download")


def test_the_queue_moves_on_and_takes_up_where_it_was_left(page):
    page.click("[data-view=label]")
    assert said(page) == "It is late"
    press(page, "1", "c")
    assert texts(page, "#queue-place") == ["3 of 9"] and page.locator("#queue .turn:focus").count() == 1
    press(page, "ArrowLeft", "ArrowLeft")
    assert page.text_content(f"{CURRENT} .yours") == "✓ anger"
    page.click("[data-view=label]")
    assert texts(page, "#queue-place") == ["3 of 9"]


def test_a_multi_label_model_with_no_negative_label(page, tmp_path):
    page.goto(make_page(tmp_path, ROWS[:2], LabelScheme(SCHEME.labels, [], label_thresholds=[0.5] * 3)))
    assert "upset" not in page.inner_text("body").lower()
    press(page, "ArrowRight", "1", "ArrowDown", "3")
    assert list(turn_weights(load_data(downloaded(page, tmp_path)).table("all"))) == [{"anger": 1, "joy": 1}, {}]


def test_only_a_page_of_a_long_list_is_drawn(page, tmp_path):
    rows = [{"chat": n, "speaker": "Ana", "assignee": f"A{n % 2}", "text": "Hello"} for n in range(120)]
    page.goto(make_page(tmp_path, rows))
    page.click("#list-pages >> text=Next")
    assert texts(page, "#list .name") == list(map(str, range(50, 100)))
    press(page, "ArrowUp")
    assert texts(page, "#list :focus .name") == ["49"]
    page.click("text=Overview")
    assert texts(page, "#agents th") == ["A0", "A1"] and page.is_hidden("#over-time")


def test_the_report_names_both_models_and_gives_errors_their_context(page, cli, model_dir, tmp_path):
    long = "word " * 150 + "<b>end"
    turns = [("Bo", "first", "")] * 5 + [("Ana", long, ""), ("Cy", "שלום", "odd")]
    rows = [{"chat": n, "speaker": who, "text": text, "label": label} for n in range(5) for who, text, label in turns]
    source = write_csv(tmp_path / "in.csv", [*rows, rows[0] | {"chat": 9, "label": "joy"}])
    ours, theirs = (shutil.copytree(model_dir, tmp_path / run / "best") for run in ("new", "old"))
    output = cli("evaluate", source, "--model", ours, "--compare", theirs, "--engine", "torch", "-o", tmp_path)[1]
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((tmp_path / "report.html").as_uri())

    sentence = "new/best and old/best are level on weighted F1."
    assert page.text_content("#verdict") == sentence and sentence in output
    assert {"new/best", "old/best"} < set(texts(page, "#scores th"))
    error = page.locator("article", has_text="Labelled odd").first
    assert texts(error, ".turn bdi") == ["Bo"] * 4 + ["Ana", "Cy"] and texts(error, ".said")[-2:] == [long, "שלום"]
    assert "after 1 earlier turn" in error.text_content()
    check_legible(page)


@pytest.mark.parametrize(
    ("lead", "intervals", "expected"),
    [
        (0.03, {"macro_f1": [0.01, 0.05]}, "a leads b by 3.0 points of macro F1, which is beyond the noise"),
        (-0.03, {"macro_f1": [-0.05, 0.01]}, "b leads a by 3.0 points of macro F1, which is within the noise (95% "
         "interval -1.0 to 5.0)."),
        (0.03, {"macro_f1": [0, 0.05], "accuracy": [-0.2, -0.1]}, "b leads beyond the noise on accuracy."),
        (0.03, {}, "too few conversations"),
    ],
)  # fmt: skip
def test_the_verdict(lead, intervals, expected):
    comparison = {"models": ["a", "b"], "differences": {"macro_f1": lead}, "intervals": intervals}
    assert expected in verdict({"official": "macro_f1", "comparison": comparison})


def test_models_get_names_that_differ():
    assert distinct_names("runs/out", "default") == ["out", "default"]
    assert distinct_names("runs/fast", "fast") == ["runs/fast", "fast"]
    assert distinct_names("out", "out/") == ["out (first)", "out (second)"]


def test_each_kind_of_answer_offers_its_least_certain_turn_early():
    scores = made_up_scores(["", "", "", "great", "", "late"])
    scores.probabilities[1:3] = [[0, 0.45, 0.55], [0, 0.4, 0.6]]
    order = labelling_order(scores, dict(enumerate(["a", "b", "c", "d", " B"])))
    assert order[0] == 1 and 3 in order[:3] and sorted(order) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        ({"time": "1970-01-02T01:00:00+01:00"}, {}, 86_400),
        ({"time": "1700000000000", "turn": 1}, {}, 1_700_000_000),
        ({"time": "00:01", "date": "13/01/1970"}, {}, 12 * 86_400 + 60),
        ({"time": "01/02/1970"}, {}, "01/02/1970"),
        ({"time": "01/02/1970"}, {"date_order": "mdy"}, 86_400),
        ({"time": "0:05"}, {}, "0:05"),
        ({"time": "soon", "turn": 1}, {}, "soon"),
        ({"time": "0:05"}, {"time_column": "none"}, None),
    ],
)
def test_a_time_is_a_date_only_beyond_doubt(tmp_path, cells, settings, expected):
    options = ReadOptions(**settings)
    with read(write_csv(tmp_path / "in.csv", [{"chat": 1, "text": "Hi"} | cells]), options) as source:
        assert turn_times(source, options) == [expected]
