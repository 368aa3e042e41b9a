# Balanced train and dev. For its balanced test split: augment meld --balance joy --test-balance joy --judge none
extends: augmentation-paper/experiment-1
balance: joy
dev_balance: neutral
