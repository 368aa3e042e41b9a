# What the comparisons in docs/results.md start from.
data: meld
backbone: sentence-transformers/all-MiniLM-L6-v2
num_train_epochs: 3
cpu_bf16: true
