# The bundled `default` model. First: train third-stage -o runs/third-stage
extends: third-stage
backbone: ./runs/third-stage
data:
  - {source: meld, repeat: 0.7}
  - {source: goemotions, repeat: 0.07, chain: 0.5, distil: false}
  - {source: help-chats, repeat: 0.2, paste: 0.01, distil: false, dev: false}
  - {source: written-chats, paste: 0.03, distil: false, dev: false}
seed: 1
