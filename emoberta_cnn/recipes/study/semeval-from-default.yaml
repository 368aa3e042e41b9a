# The official task, starting from a model that already knows emotions.
extends: study/semeval
backbone: default
frozen_layers: 6
encoder_dropout: 0
dropout: 0.2
learning_rate: 4e-4
row_tokens: 200
per_device_train_batch_size: 2
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
cpu_bf16: false
