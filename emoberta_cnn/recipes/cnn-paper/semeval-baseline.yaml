# The encoder alone.
extends: cnn-paper/semeval-attention
head: first_token
dropout: 0.1  # assumed, as in EmoBERTa
