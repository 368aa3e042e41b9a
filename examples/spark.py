"""Labels a Parquet table with Spark: python spark.py INPUT OUTPUT [MODEL]

The table has the columns conversation, turn (a number), speaker and text.
"""

import sys

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql.types import StructType

import emoberta_cnn

source, output, *model = sys.argv[1:]
recognizer = emoberta_cnn.load(*model)
table = SparkSession.builder.getOrCreate().read.parquet(source)
schema = StructType([*table.schema]).add("emotion", "string").add("trouble", "double").add("upset", "boolean")


def label(turns: pd.DataFrame) -> pd.DataFrame:
    turns = turns.sort_values("turn")  # grouping keeps no order
    answers = recognizer.predict(turns[["speaker", "text"]].fillna("").to_dict("records"))
    return turns.join(pd.DataFrame(answers, turns.index)[["emotion", "trouble", "upset"]])


table.groupBy("conversation").applyInPandas(label, schema).write.parquet(output)
