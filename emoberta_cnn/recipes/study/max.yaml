extends: study/attention
pooling: max
