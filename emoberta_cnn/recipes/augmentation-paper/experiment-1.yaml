# BERT with a 512-unit layer, on MELD as it is. "assumed" marks what stands only in tables that we could not read.
data: meld
backbone: google-bert/bert-base-uncased
head: dense
layout: utterance
speakers: none
dropout: 0.1  # assumed
learning_rate: 1e-4
head_learning_rate: 1e-4
row_tokens: 0
per_device_train_batch_size: 16  # assumed
num_train_epochs: 3  # stated for experiment 6; assumed for the others
weight_decay: 0  # Adam
lr_scheduler_type: constant  # assumed
attention_dropout: 0.1  # assumed: the encoder's own
train_embeddings: true  # assumed
patience: 0
calibrate: false
judge: none
correct_shares: false
# Ours, not the paper's:
spell_emoji: true
max_grad_norm: 1
load_best_model_at_end: true  # the best epoch on dev
# On a GPU, training is in half precision; --bf16 false --fp16 false turns that off.
