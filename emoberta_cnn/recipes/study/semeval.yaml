extends: study/semeval-3
data: emocontext
match_dev_shares: true  # half of train is `others`, and 85% of dev
metric_for_best_model: micro_f1
