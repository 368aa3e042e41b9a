data: emocontext-3
backbone: FacebookAI/roberta-base
lora_rank: 16
num_train_epochs: 1
cpu_bf16: true
