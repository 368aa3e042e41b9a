# GoEmotions with its own 28 labels, several to a comment.
backbone: FacebookAI/roberta-base
data: goemotions-28
layout: utterance
speakers: none
lora_rank: 16
dropout: 0.2
head_learning_rate: 4e-4
num_train_epochs: 3
metric_for_best_model: loss  # the thresholds are fitted afterwards, so F1 at 0.5 says little
cpu_bf16: true
