# What `augment` does by default.
extends: study/utterance
balance: rare
