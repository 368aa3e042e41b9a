import math

import pytest
import torch
import transformers
from tiny import KINDS, LABELS, make_model, recognizer_of, scores

from configuration_emoberta_cnn import EmoBertaCnnConfig
from emoberta_cnn.models.loading import load_model, new_model
from modeling_emoberta_cnn import CnnHead


def test_head_matches_the_equations_worked_by_hand():
    backbone = {"model_type": "bert", "hidden_size": 1, "num_attention_heads": 1}
    head = CnnHead(EmoBertaCnnConfig(backbone, kernel_sizes=[3], num_filters=1))
    values = {
        "convolutions.0.taps.weight": [[1.0], [2.0], [-1.0]],
        "convolutions.0.bias": [0.5],
        "projection.weight": [[0.5]],
        "projection.bias": [-1.0],
        "context.weight": [[2.0]],
    }
    head.load_state_dict({name: torch.tensor(value) for name, value in values.items()})
    states, turn = torch.tensor([[[1.0], [3.0], [2.0], [4.0]]]), torch.tensor([[1, 1, 1, 2]])
    member = turn[:, None] == torch.tensor([[1], [2]])

    # Equation 7, with zeros beyond the turn: 0+2-3+.5 is negative, 1+6-2+.5, 3+4-0+.5; the second turn has 0+8-0+.5.
    features = [0.0, 5.5, 7.5]
    powers = [math.exp(2 * math.tanh(0.5 * c - 1)) for c in features]  # 8 and 9
    pooled = sum(power * c for power, c in zip(powers, features, strict=True)) / sum(powers)  # 10
    for head.pooling, expected in (("attention", pooled), ("max", 7.5), ("mean", 13 / 3)):
        vectors = member.float() @ head(states, turn, member, None)
        assert vectors.flatten().tolist() == pytest.approx([expected, 8.5], abs=1e-5)


@pytest.mark.parametrize(("head", "activation"), [("first_token", torch.tanh), ("dense", torch.relu)])
def test_plain_heads_read_the_first_token(backbones, head, activation):
    model, tokenizer = make_model(backbones["bert"], head=head, layout="utterance")
    inputs = tokenizer("the order came", return_tensors="pt")
    first = model.emoberta(**inputs).last_hidden_state[:, 0]
    torch.testing.assert_close(model(**inputs).logits, model.classifier(activation(model.emoberta.head.dense(first))))


@pytest.mark.parametrize("kind", KINDS)
def test_pretrained_encoder_arrives_and_acts_as_it_did(backbones, kind):
    model, tokenizer = make_model(backbones[kind], layout="utterance")
    inputs = tokenizer("the parcel was late " * 5, return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(backbones[kind])(**inputs).last_hidden_state
    torch.testing.assert_close(model.emoberta(**inputs).last_hidden_state, expected, atol=1e-5, rtol=0)


def test_a_classifier_can_be_the_backbone(backbones, tmp_path):
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(backbones["roberta"], num_labels=7)
    classifier.save_pretrained(tmp_path / "emoberta-large")
    transformers.AutoTokenizer.from_pretrained(backbones["roberta"]).save_pretrained(tmp_path / "emoberta-large")
    model, _ = new_model(str(tmp_path / "emoberta-large"), LABELS)
    torch.testing.assert_close(model.emoberta.backbone.state_dict(), classifier.roberta.state_dict())
    assert model.config.lineage == ["tae898/emoberta-large"]


def test_our_own_checkpoint_passes_on_its_head_and_shared_labels(model_dir):
    parent, _ = load_model(model_dir)
    model, _ = new_model(str(model_dir), ["bored", "anger"])
    torch.testing.assert_close(model.emoberta.state_dict(), parent.emoberta.state_dict())
    torch.testing.assert_close(model.classifier.weight[1], parent.classifier.weight[0])


def test_a_continued_model_keeps_every_setting_and_its_folder_s_name_means_nothing(backbones, tmp_path):
    settings = {"layout": "window", "future_turns": 2, "max_tokens": 40, "spell_emoji": False, "dropout": 0.1}
    for part in make_model(backbones["roberta"], list("abcdefg"), **settings):
        part.save_pretrained(tmp_path / "emoberta-base")
    model, tokenizer = new_model(str(tmp_path / "emoberta-base"), LABELS)
    assert model.config.settings.items() >= settings.items() and model.config.lineage == []
    assert (tokenizer.future_turns, tokenizer.model_max_length, tokenizer.spell_emoji) == (2, 40, False)
    assert new_model(str(tmp_path / "emoberta-base"), LABELS, layout="dialogue")[0].config.future_turns == 0


def test_a_config_that_disagrees_with_the_tokenizer_is_refused(backbones, tmp_path):
    model, tokenizer = make_model(backbones["roberta"])
    model.config.layout = "window"
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    for load in (load_model, type(tokenizer).from_pretrained):
        with pytest.raises(ValueError, match=r"layout is 'window' in config\.json but 'dialogue'"):
            load(tmp_path)


def test_a_turn_s_scores_depend_on_as_many_later_turns_as_the_model_may_see(backbones):
    recognizer = recognizer_of(*make_model(backbones["roberta"], layout="window", future_turns=1))
    first, next_differs, last_differs = (
        scores(recognizer.predict(["box", *later]))[0]
        for later in (["late", "here"], ["awful", "here"], ["late", "great"])
    )
    assert abs(first - next_differs).max() > 1e-3 and abs(first - last_differs).max() < 1e-5


def test_other_backbones_are_refused(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(ValueError, match=r"'gpt2' model cannot be the backbone.*roberta"):
        new_model(str(tmp_path), LABELS)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"format_version": 99}, "upgrade"),
        ({"pooling": "sum"}, "attention, max, mean"),
        ({"max_tokens": 9999}, "max_tokens"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        EmoBertaCnnConfig(**settings)


def test_token_logits_add_up_to_their_turns(backbones):
    model, tokenizer = make_model(backbones["roberta"])
    output = model(**tokenizer("great parcel", return_tensors="pt"), output_turns=True)
    torch.testing.assert_close(output.token_logits.sum(1) + model.classifier.bias, output.logits)


def test_a_window_holds_the_past_the_target_and_the_future(backbones):
    from tokenization_emoberta_cnn import Turn

    _, tokenizer = make_model(backbones["roberta"], layout="window", speakers="name", future_turns=1)
    turns = [
        Turn(row, 0, name, text)
        for row, (name, text) in enumerate(zip("XYXY", ["late", "box", "here", "was"], strict=True))
    ]
    window = list(tokenizer.chunks(turns))[1]
    assert tokenizer.decode(window.ids) == "<s> X: late</s></s> Y: box</s></s> X: here</s>"


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("kind", ["roberta", "modernbert"])
def test_a_padded_batch_is_packed_for_the_encoder_and_gives_the_same_outputs_and_gradients(backbones, kind, side):
    model, tokenizer = make_model(backbones[kind])
    model.set_attn_implementation("eager")
    texts = [["late " * (number % 5 + 1)] * (number % 2 + 1) for number in range(31)] + [["box " * 55]]
    inputs, read = tokenizer(texts, padding=True, padding_side=side, return_tensors="pt"), []
    inputs.attention_mask[-1, 9] = 0  # as when a word is hidden, to see what it did
    real = inputs.attention_mask.bool()
    model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: read.append(ids[0].numel()))
    packed, padded = (
        model.emoberta(**inputs, output_hidden_states=True, output_attentions=wish) for wish in (False, True)
    )

    assert read[0] < 1.2 * real.sum() < read[1] / 3 and padded.attentions[0].shape == (
        32,
        2,
        real.shape[1],
        real.shape[1],
    )
    for name in ("pooler_output", "turn_vectors", "token_shares", "turn_counts"):
        torch.testing.assert_close(packed[name], padded[name], atol=1e-4, rtol=0)
    for one, other in zip(*((each.last_hidden_state, *each.hidden_states) for each in (packed, padded)), strict=True):
        torch.testing.assert_close(one[real], other[real], atol=1e-4, rtol=0)
    weights = model.get_input_embeddings().weight
    torch.testing.assert_close(*(torch.autograd.grad(each.pooler_output.mean(), weights) for each in (packed, padded)))
