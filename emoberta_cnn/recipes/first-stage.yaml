# Where `default` starts from. One epoch holds four passes over MELD and one over GoEmotions.
backbone: FacebookAI/roberta-base
data:
  - {source: meld, repeat: 4}
  - {source: goemotions, chain: 0.5}
lora_rank: 16
roughen: 0.15
num_train_epochs: 1
save_strategy: steps
save_steps: 0.125
patience: 0
cpu_bf16: true
