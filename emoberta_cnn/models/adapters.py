"""A PEFT adapter, merged into the model that it was trained on."""

from typing import Any

from configuration_emoberta_cnn import EmoBertaCnnConfig
from emoberta_cnn.errors import InputError
from emoberta_cnn.models.store import StoredModel
from modeling_emoberta_cnn import EmoBertaCnnForSequenceClassification as Classifier

NEW_LABELS = 'for new labels, train it with task_type="SEQ_CLS" and save the model\'s config.json beside it'


def merge_adapter(base: Classifier, adapter: StoredModel) -> Classifier:
    """An ordinary model, with the adapter's own config if it has one. This uses up `base`."""
    from peft import PeftConfig, get_peft_model

    settings: Any = PeftConfig.from_pretrained(str(adapter.folder))
    if settings.is_prompt_learning:
        raise InputError(
            f"{adapter.name} is a prompt, which cannot be merged into a model; use an adapter such as LoRA"
        )
    settings.base_model_name_or_path = None  # the base has been found, and PEFT would warn that its name differs
    model = Classifier(EmoBertaCnnConfig.from_dict(dict(adapter.config)), base.emoberta.backbone)
    model.emoberta.head = base.emoberta.head
    if model.config.labels == base.config.labels:
        model.classifier = base.classifier
    elif settings.task_type != "SEQ_CLS" and "classifier" not in (settings.modules_to_save or ()):
        raise InputError(f"{adapter.name} has no classifier for the labels in its config; {NEW_LABELS}")

    adapted: Any = get_peft_model(model, settings)
    try:
        report = adapted.load_adapter(str(adapter.folder), adapted.active_adapter, torch_device="cpu")
    except (RuntimeError, KeyError) as error:
        raise InputError(f"the adapter {adapter.name} does not fit its base; {NEW_LABELS} ({error})") from error
    if strays := [*report.missing_keys, *report.unexpected_keys]:
        raise InputError(f"the adapter {adapter.name} does not fit its base's classification model, at {min(strays)}")
    return adapted.merge_and_unload().requires_grad_().eval()
