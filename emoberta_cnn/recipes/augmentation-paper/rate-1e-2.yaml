# The learning-rate sweep. Its point at 1e-4 is experiment-7.
extends: augmentation-paper/experiment-7
learning_rate: 1e-2  # assumed
head_learning_rate: 1e-2
