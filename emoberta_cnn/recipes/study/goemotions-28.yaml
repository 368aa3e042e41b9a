# GoEmotions with its own 28 labels, several to a comment.
backbone: FacebookAI/roberta-base
data: goemotions-28
layout: utterance
speakers: none
lora_rank: 16
frozen_layers: 6
encoder_dropout: 0
dropout: 0.2
learning_rate: 5e-4
head_learning_rate: 5e-4
num_train_epochs: 1
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
