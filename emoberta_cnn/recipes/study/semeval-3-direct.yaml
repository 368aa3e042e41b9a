# The first paper's three classes, at its size, trained on all their rows and on nothing else.
extends: study/semeval-large
data: emocontext-3
frozen_layers: 16
match_dev_shares: false
metric_for_best_model: weighted_f1
cpu_bf16: false
