# The bundled `default` model. First: train second-stage -o runs/second-stage
backbone: ./runs/second-stage
teacher: ./runs/second-stage  # keeps what it knew of MELD
teacher_engine: int8
teacher_weight: 0.75
compact_speakers: true
whole_turns: true
data:
  - {source: meld, repeat: 1.3}
  - {source: goemotions, repeat: 0.15, chain: 0.5, distil: false}
  - {source: help-chats, paste: 0.003, distil: false, dev: false}
  - {source: written-chats, paste: 0.03, distil: false, dev: false}
upset_data: maia
lora_rank: 16
learning_rate: 2e-4
head_learning_rate: 1e-4
roughen: 0.1
num_train_epochs: 1
save_strategy: steps
save_steps: 0.1
eval_strategy: "no"
