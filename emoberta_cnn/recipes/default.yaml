# The bundled `default` model. First: train third-stage -o runs/third-stage
extends: third-stage
backbone: ./runs/third-stage
data:
  - {source: meld, repeat: 0.25}
  - {source: goemotions, repeat: 0.14, chain: 0.5, distil: false}
  - {source: help-chats, repeat: 0.05, distil: false, dev: false}
  - {source: written-chats, repeat: 1.4, paste: 0.02, distil: false, dev: false}
frozen_layers: 6
encoder_dropout: 0
learning_rate: 3e-4
warmup_steps: 0.04
save_steps: 0.34
seed: 1
