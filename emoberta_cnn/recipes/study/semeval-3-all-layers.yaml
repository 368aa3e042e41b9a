# Goes on with every layer. First: train study/semeval-3-direct -o runs/semeval-3-direct
extends: study/semeval-3-direct
backbone: ./runs/semeval-3-direct
data:
  - {source: emocontext-3, repeat: 0.25}
frozen_layers: 0
learning_rate: 2e-4
head_learning_rate: 1e-4
