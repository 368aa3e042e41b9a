"""The overall scores, by their names in `metrics.json`."""

TITLES = {
    "weighted_f1": "weighted F1",
    "macro_f1": "macro F1",
    "accuracy": "accuracy",
    "micro_f1": "micro F1",
    "trouble_auc": "trouble AUC",
    "upset_f1": "upset F1",
}
