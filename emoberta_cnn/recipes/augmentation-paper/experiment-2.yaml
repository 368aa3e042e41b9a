# 4,710 turns for each label.
extends: augmentation-paper/experiment-1
balance: neutral
