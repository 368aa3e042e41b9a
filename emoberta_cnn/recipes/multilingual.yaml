# The bundled `multilingual` model. First: train multilingual-first-stage -o runs/multilingual-first-stage
extends: multilingual-first-stage
backbone: ./runs/multilingual-first-stage
data:
  - {source: brighter, repeat: 0.35, chain: 0.3, one_label: true}
  - {source: meld, repeat: 0.15}
  - {source: help-chats, repeat: 0.08, dev: false}
  - {source: translated-chats, paste: 0.01, dev: false}
learning_rate: 3e-4
head_learning_rate: 2e-4
seed: 1
