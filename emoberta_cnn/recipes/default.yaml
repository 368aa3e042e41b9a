# The bundled `default` model. First: train second-stage -o runs/second-stage
extends: second-stage
backbone: ./runs/second-stage
data:
  - {source: meld, repeat: 1.5}
  - {source: goemotions, repeat: 0.2, chain: 0.5, distil: false}
  - {source: written-chats, repeat: 1.5, distil: false, dev: false}
learning_rate: 1.5e-4
head_learning_rate: 5e-5
seed: 1
