"""A model as a folder that stands on its own."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download

from emoberta_cnn.data.downloads import downloading
from emoberta_cnn.errors import InputError
from emoberta_cnn.evaluation.titles import TITLES
from emoberta_cnn.files import staged_folder
from emoberta_cnn.hub.card_edits import keep_edits
from emoberta_cnn.hub.cards import CARD, model_card, stored_model_card
from emoberta_cnn.models import slim
from emoberta_cnn.models.encoders import load_encoder
from emoberta_cnn.models.loading import load_model
from emoberta_cnn.models.store import LICENCE_FILES, RUN_RECORD, ModelName, resolve

CARD_SCORES = ("data", "split", "turns", "contaminated", "weighted_f1", "macro_f1", "accuracy", "ece")


def export(
    name: ModelName, folder: Path, scores: Sequence[Path] = (), as_slim: bool = False, repo: str | None = None
) -> None:
    """Write a complete Hub model or, `as_slim`, only what differs from the public backbone.

    `scores` are `metrics.json` files to add to the card.
    """
    with staged_folder(folder) as draft:
        stored = resolve(name)
        source, record = stored.folder, stored.run_record
        record["scores"] = list(
            {
                (each["data"], each["split"]): each for each in [*record.get("scores", []), *map(_scores, scores)]
            }.values()
        )
        model, tokenizer = load_model(stored)
        if as_slim:
            _save_slim(model, source, draft)
            record.pop("history", None)
        else:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
            if (source / "curves.png").exists():
                shutil.copyfile(source / "curves.png", draft / "curves.png")
        (draft / RUN_RECORD).write_text(json.dumps(record), encoding="utf-8")
        card = model_card(model.config, record, repo, as_slim)
        if not stored.bundled:
            card = keep_edits(card, stored_model_card(stored), stored.name)
        (draft / CARD).write_text(str(card), encoding="utf-8")
        for licence in filter(Path.is_file, source.glob(LICENCE_FILES)):
            shutil.copyfile(licence, draft / licence.name)


def _scores(path: Path) -> dict[str, Any]:
    scores = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(scores, dict) or not scores.keys() >= set(CARD_SCORES):
        raise InputError(f"{path} is not a metrics.json from `emoberta-cnn evaluate`")
    return {name: scores[name] for name in (*CARD_SCORES, *TITLES) if name in scores}


def _save_slim(model: Any, source: Path, folder: Path) -> None:
    if not model.config.lineage:
        raise InputError("a slim model needs a backbone from the Hub, and this one's was a local folder")
    backbone = model.config.lineage[0]
    with downloading(backbone):
        revision = Path(hf_hub_download(backbone, "config.json")).parent.name  # a snapshot is named by its commit
    encoder, _ = load_encoder(backbone, revision, model.config.backbone_config)
    model.config.to_json_file(folder / "config.json")
    slim.save(model, encoder, source, folder, {"backbone": backbone, "revision": revision})
