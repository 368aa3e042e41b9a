# `fast` with a layer less. It is quicker, and a little worse on two dev splits.
extends: fast
backbone: fast
layers: [0, 1, 2, 4]
teacher: default
teacher_weight: 0.9
data:
  - {source: meld, repeat: 2.5}
  - {source: goemotions, repeat: 0.3, chain: 0.5, distil: false}
  - {source: help-chats, paste: 0.01, distil: false, dev: false}
  - {source: written-chats, repeat: 1.2, paste: 0.05, distil: false, dev: false}
learning_rate: 1.2e-4
cpu_bf16: true
