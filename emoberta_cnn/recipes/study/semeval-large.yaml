# The official task, at the first paper's size.
extends: study/semeval
backbone: FacebookAI/roberta-large
compact_speakers: true
frozen_layers: 10
encoder_dropout: 0
dropout: 0.2
learning_rate: 4e-4
row_tokens: 200
per_device_train_batch_size: 2
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
