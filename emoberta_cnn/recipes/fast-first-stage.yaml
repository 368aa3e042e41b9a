# Where `fast` starts from: five of MiniLM's six layers. First: train second-stage -o runs/second-stage
backbone: sentence-transformers/all-MiniLM-L6-v2
layers: [0, 1, 2, 3, 4]
num_filters: 128
chunk_tokens: 128
teacher: ./runs/second-stage
teacher_engine: int8
teacher_weight: 0.75
data:
  - {source: meld, repeat: 3}
  - {source: goemotions, chain: 0.5}  # its comments with several labels are the unlabelled material
roughen: 0.1
dropout: 0.2
learning_rate: 2e-4
head_learning_rate: 4e-4
row_tokens: 200
per_device_train_batch_size: 2
num_train_epochs: 2
cpu_bf16: true
