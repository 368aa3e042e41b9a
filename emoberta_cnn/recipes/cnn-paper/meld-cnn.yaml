# The CNN without attention.
extends: cnn-paper/meld-attention
pooling: max  # assumed
