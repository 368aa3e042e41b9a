# What the comparisons on RoBERTa-base start from: add --layout utterance, --pooling max or --head first_token.
extends: study/encoder
compact_speakers: true
frozen_layers: 4
per_device_train_batch_size: 2
num_train_epochs: 2
eval_strategy: "no"
cpu_bf16: true
