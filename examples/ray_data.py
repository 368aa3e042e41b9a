"""Labels a Parquet table with Ray Data: python ray_data.py INPUT OUTPUT [MODEL]

The table has the columns conversation, turn (a number), speaker and text.
"""

import sys

import pandas as pd
import ray

import emoberta_cnn

source, output, *model = sys.argv[1:]
recognizer = emoberta_cnn.load(*model)
TYPES = {"emotion": "string", "trouble": "Float64", "upset": "boolean"}  # so that blank turns change no type


def label(turns: pd.DataFrame) -> pd.DataFrame:
    turns = turns.sort_values("turn")  # grouping keeps no order
    answers = recognizer.predict(turns[["speaker", "text"]].fillna("").to_dict("records"))
    return turns.join(pd.DataFrame(answers, turns.index)[list(TYPES)].astype(TYPES))


conversations = ray.data.read_parquet(source).groupby("conversation")
conversations.map_groups(label, batch_format="pandas").write_parquet(output)
