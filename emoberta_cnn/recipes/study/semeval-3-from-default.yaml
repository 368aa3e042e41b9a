# The first paper's three classes. First: train study/semeval-from-default -o runs/semeval-from-default
extends: study/semeval-from-default
backbone: ./runs/semeval-from-default
data:
  - {source: emocontext-3, repeat: 0.15}
match_dev_shares: false
learning_rate: 1e-4
head_learning_rate: 1e-4
save_strategy: "no"
