# `first-stage`, distilled. First: train first-stage -o runs/first-stage, and train teacher -o runs/teacher
backbone: ./runs/first-stage
teacher: ./runs/teacher
teacher_engine: int8
teacher_weight: 0.75
data:
  - {source: meld, repeat: 3}
  - {source: goemotions, repeat: 0.15, chain: 0.5, distil: false}  # the teacher knows only MELD's conventions
lora_rank: 16
learning_rate: 3e-4
head_learning_rate: 1e-4
roughen: 0.1
num_train_epochs: 1
cpu_bf16: true
