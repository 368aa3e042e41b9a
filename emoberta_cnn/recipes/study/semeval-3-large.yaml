# The first paper's three classes, at its size. First: train study/semeval-large -o runs/semeval-large
extends: study/semeval-large
backbone: ./runs/semeval-large
data:
  - {source: emocontext-3, repeat: 0.15}
match_dev_shares: false
learning_rate: 1e-4
head_learning_rate: 1e-4
save_strategy: "no"
