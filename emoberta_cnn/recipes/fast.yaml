# The bundled `fast` model. First: train fast-second-stage -o runs/fast-second-stage
extends: fast-second-stage
backbone: ./runs/fast-second-stage
data:
  - {source: meld, repeat: 3}
  - {source: goemotions, repeat: 0.4, chain: 0.5, distil: false}
  - {source: help-chats, paste: 0.02, distil: false, dev: false}
  - {source: written-chats, repeat: 2, paste: 0.05, distil: false, dev: false}
encoder_dropout: 0.05
learning_rate: 1.5e-4
seed: 1
