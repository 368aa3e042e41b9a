# GoEmotions with its own 28 labels, several to a comment. RoBERTa-base, from where `default` left it.
backbone: default
data: goemotions-28
class_weights: true
lora_rank: 16
frozen_layers: 6
encoder_dropout: 0
dropout: 0.2
learning_rate: 4e-4
head_learning_rate: 8e-4
warmup_steps: 0.03
num_train_epochs: 1
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
