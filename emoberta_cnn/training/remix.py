"""New, unlabelled text in the style of a data set, for a teacher to answer."""

import random

from datasets import Dataset

from emoberta_cnn.data.table import column, make_table


def remix(table: Dataset, copies: int, seed: int) -> Dataset:
    """Copies of the conversations in which each turn starts as it did and ends as some other turn does."""
    chance = random.Random(seed)
    texts = [words for text in column(table, "text") if (words := text.split())]

    def spliced(words: list[str]) -> str:
        other = chance.choice(texts)
        return " ".join(words[: chance.randint(1, len(words))] + other[-chance.randint(1, len(other)) :])

    rows = [row for row in table.to_list() if row["text"].strip()]
    return make_table(
        row | {"conversation": f"{copy}/{row['conversation']}", "text": spliced(row["text"].split()), "label": None}
        for copy in range(copies)
        for row in rows
    )
