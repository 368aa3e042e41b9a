# RoBERTa-large on MELD. Too big to bundle.
backbone: FacebookAI/roberta-large
data: meld
speakers: name
lora_rank: 16
learning_rate: 3e-4
num_train_epochs: 4
cpu_bf16: true
