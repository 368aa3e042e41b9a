extends: study/attention
head: first_token
dropout: 0.1
