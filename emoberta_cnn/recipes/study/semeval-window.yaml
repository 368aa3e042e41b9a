# The official task, with the three turns read as one text and the top eight layers trained in full.
extends: study/semeval
layout: window
speakers: none
lora_rank: 0
frozen_layers: 4
dropout: 0.2
learning_rate: 4e-5
row_tokens: 200
per_device_train_batch_size: 3
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
cpu_bf16: false
