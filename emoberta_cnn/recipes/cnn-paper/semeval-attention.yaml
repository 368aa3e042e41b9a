# EmoBERTa-CNN on the paper's three classes of SemEval-2019 Task 3.
extends: cnn-paper/meld-attention
data: emocontext-3
backbone: tae898/emoberta-large
