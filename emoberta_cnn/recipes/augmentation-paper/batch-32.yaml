# The batch-size sweep. Its point at 16 is experiment-7.
extends: augmentation-paper/experiment-7
per_device_train_batch_size: 32
