# Where `multilingual` starts from. Its only chats are in English.
backbone: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
compact_speakers: true
chunk_tokens: 192
num_filters: 128
data:
  - {source: brighter, repeat: 0.8, chain: 0.3, one_label: true}
  - {source: xed, repeat: 0.08, chain: 0.5, one_label: true, dev: false}
  - {source: meld, repeat: 0.4}
  - {source: goemotions, repeat: 0.06, chain: 0.5, dev: false}
  - {source: help-chats, repeat: 0.35, dev: false}
upset_data: maia-original
lora_rank: 32
frozen_layers: 2
encoder_dropout: 0
dropout: 0.2
learning_rate: 5e-4
head_learning_rate: 5e-4
roughen: 0.05
num_train_epochs: 1
save_strategy: steps
save_steps: 0.25
eval_strategy: "no"
