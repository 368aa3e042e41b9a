# The official task, starting from a model that already knows emotions.
extends: study/semeval-large
backbone: default
frozen_layers: 6
cpu_bf16: false
