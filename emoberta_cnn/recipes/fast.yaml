# The bundled `fast` model. First: train fast-first-stage -o runs/fast-first-stage
backbone: ./runs/fast-first-stage
teacher: ./runs/second-stage
teacher_engine: int8
teacher_weight: 0.75
compact_speakers: true
whole_turns: true
data:
  - {source: meld, repeat: 5}
  - {source: goemotions, repeat: 0.5, chain: 0.5, distil: false}
  - {source: help-chats, repeat: 2, paste: 0.01, distil: false, dev: false}
  - {source: written-chats, repeat: 2, paste: 0.05, distil: false, dev: false}
upset_data: maia
roughen: 0.1
encoder_dropout: 0.05
learning_rate: 1.5e-4
head_learning_rate: 4e-4
row_tokens: 200
per_device_train_batch_size: 4
num_train_epochs: 1
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
