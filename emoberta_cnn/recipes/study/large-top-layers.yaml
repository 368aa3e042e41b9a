# RoBERTa-large on MELD, with its top eight layers trained in full.
extends: teacher
lora_rank: 0
frozen_layers: 16
encoder_dropout: 0
dropout: 0.3
learning_rate: 4e-5
num_train_epochs: 2
cpu_bf16: false
