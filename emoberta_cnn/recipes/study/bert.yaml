# Our best recipe for the second paper's encoder.
data: meld
backbone: google-bert/bert-base-uncased
teacher: default
teacher_engine: int8
teacher_weight: 0.75
compact_speakers: true
frozen_layers: 4
encoder_dropout: 0.05
learning_rate: 6e-5
head_learning_rate: 4e-4
num_train_epochs: 3
cpu_bf16: true
