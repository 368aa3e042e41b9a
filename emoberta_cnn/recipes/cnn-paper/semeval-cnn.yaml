# The CNN without attention.
extends: cnn-paper/semeval-attention
pooling: max  # assumed
