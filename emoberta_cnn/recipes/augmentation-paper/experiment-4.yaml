# 1,109 turns for each label.
extends: augmentation-paper/experiment-1
balance: anger
