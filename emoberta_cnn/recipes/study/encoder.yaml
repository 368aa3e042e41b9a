# Compares encoders of the base size: add --backbone answerdotai/ModernBERT-base.
data: meld
backbone: FacebookAI/roberta-base
lora_rank: 16
head_learning_rate: 4e-4
row_tokens: 200
num_train_epochs: 1
