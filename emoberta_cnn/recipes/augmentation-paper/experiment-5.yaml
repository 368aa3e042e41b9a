# 1,427 turns for each label.
extends: augmentation-paper/experiment-1
balance: mean
