# The first paper's three classes. First: train study/semeval-from-default -o runs/semeval-from-default
extends: study/semeval-3-large
backbone: ./runs/semeval-from-default
frozen_layers: 6
cpu_bf16: false
