"""A colour for each label, the same on a terminal and on a page."""

from itertools import cycle

from emoberta_cnn.data.labels import normal_label

RED, GREEN, PURPLE, GOLD, GREY, BLUE, TEAL = "#d1343a", "#5c8a1e", "#9450c8", "#c98500", "#858b94", "#3674d9", "#0f9b94"
USUAL = {
    **dict.fromkeys(("anger", "angry", "negative"), RED),
    **dict.fromkeys(("joy", "happy", "happiness", "positive"), GOLD),
    **dict.fromkeys(("neutral", "none", "others"), GREY),
    **dict.fromkeys(("sadness", "sad"), BLUE),
    "disgust": GREEN,
    "fear": PURPLE,
    "surprise": TEAL,
}
SPARE = (BLUE, GOLD, TEAL, PURPLE, GREEN, RED, "#d6559c", "#96633a", "#e2661a", "#505fa8")


def colours(labels: list[str]) -> list[str]:
    usual = [USUAL.get(normal_label(label) or "") for label in labels]
    spare = cycle([colour for colour in SPARE if colour not in usual])
    return [colour or next(spare) for colour in usual]
