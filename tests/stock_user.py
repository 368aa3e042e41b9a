"""Run as a script: what someone with only torch and transformers does with our folders. Prints JSON."""

import json
import sys

OURS = ["emoberta_cnn", "configuration_emoberta_cnn", "modeling_emoberta_cnn", "tokenization_emoberta_cnn"]
sys.modules.update(dict.fromkeys([*OURS, "peft", "datasets", "evaluate", "onnxruntime"]))  # importing these now fails

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline  # noqa: E402

REMOTE = {"trust_remote_code": True}


def use(folder, inputs):
    classify = pipeline("text-classification", model=folder, device="cpu", top_k=None, **REMOTE)
    tokenizer = AutoTokenizer.from_pretrained(folder, **REMOTE)
    features = AutoModel.from_pretrained(folder, **REMOTE)(**tokenizer("a", "b", return_tensors="pt"))
    return {
        "layout": AutoConfig.from_pretrained(folder, **REMOTE).layout,
        "turn_vectors": list(features.turn_vectors.shape),
        "single": [classify(each) for each in inputs],
        "batched": [classify([each, each], batch_size=2) for each in inputs],
    }


scratch, inputs, *folders = sys.argv[1:]
results = [use(folder, json.loads(inputs)) for folder in folders]
for kind in (AutoTokenizer, AutoModelForSequenceClassification):
    kind.from_pretrained(folders[0], **REMOTE).save_pretrained(scratch)
print(json.dumps([*results, use(scratch, json.loads(inputs))]))
