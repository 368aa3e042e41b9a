"""A colour for each label, the same on a terminal and on a page."""

from itertools import cycle

from emoberta_cnn.data.labels import normal_label

RED, GREEN, PURPLE, GOLD, GREY, BLUE, TEAL = "#d63a40", "#5c8a1e", "#9a58cc", "#b37600", "#7f858e", "#3674d9", "#0d938c"
USUAL = {
    **dict.fromkeys(("anger", "angry", "negative"), RED),
    **dict.fromkeys(("joy", "happy", "happiness", "positive"), GOLD),
    **dict.fromkeys(("neutral", "none", "others"), GREY),
    **dict.fromkeys(("sadness", "sad"), BLUE),
    "disgust": GREEN,
    "fear": PURPLE,
    "surprise": TEAL,
}
SPARE = (BLUE, GOLD, TEAL, PURPLE, GREEN, RED, "#d14f97", "#a06a3e", "#d85f15", "#6272c4")


def is_neutral(label: str) -> bool:
    return USUAL.get(normal_label(label) or "") == GREY


def colours(labels: list[str]) -> list[str]:
    usual = [USUAL.get(normal_label(label) or "") for label in labels]
    spare = cycle([colour for colour in SPARE if colour not in usual])
    return [colour or next(spare) for colour in usual]
