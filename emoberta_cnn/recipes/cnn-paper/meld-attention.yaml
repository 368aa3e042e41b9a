# EmoBERTa-CNN on MELD, with the settings of the paper's Table 2. "assumed" marks what the paper leaves unsaid.
data: meld
backbone: FacebookAI/roberta-large  # not tae898/emoberta-large, which was trained on MELD's test turns
layout: window  # assumed: past turns only
speakers: name  # assumed, as in EmoBERTa
max_tokens: 128
learning_rate: 1e-6
head_learning_rate: 1e-5
row_tokens: 0
per_device_train_batch_size: 16
num_train_epochs: 10
weight_decay: 0  # Adam
lr_scheduler_type: constant  # assumed
attention_dropout: 0.1  # assumed: the encoder's own
train_embeddings: true  # assumed
patience: 0
calibrate: false
# Ours, not the paper's:
spell_emoji: true
max_grad_norm: 1
load_best_model_at_end: true  # the best epoch on dev
# The head pools over the target turn alone, where the paper's pools over the whole window.
# On a GPU, training is in half precision; --bf16 false --fp16 false turns that off.
