# A fifth of train is the dev split. It is held out before augmenting, so no turn has copies on both sides.
extends: augmentation-paper/experiment-1
dev_share: 0.2
balance: 4710
num_train_epochs: 2  # as in the paper's final model
