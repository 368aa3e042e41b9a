"""Do the marked words matter? Deletes them from MELD dev turns, and as many words at random, keeping the context."""

import random

import numpy as np
from common import corpus, make_parser

from emoberta_cnn.augmentation.words import splice
from emoberta_cnn.data.table import turns
from emoberta_cnn.inference.engines import open_scorer
from emoberta_cnn.inference.words import WordFinder

parser = make_parser(__doc__)
parser.add_argument("--model", default="default")
parser.add_argument("--turns", type=int, default=400)
args = parser.parse_args()
scorer, rng = open_scorer(args.model), random.Random(0)
dev, finder = list(turns(corpus("meld", "dev", args.corpora))), WordFinder(scorer.tokenizer)
scores = scorer.score(dev, len(dev), attributions=True)
marked = {
    turn: finder.strongest(turn.text, scores.attributions[turn.row]) for turn in dev if len(turn.text.split()) > 4
}
chosen = rng.sample([turn for turn, spans in marked.items() if spans], args.turns)
at_random = {
    turn: rng.sample(list(finder.attributions(turn.text, scores.attributions[turn.row])), len(marked[turn]))
    for turn in chosen
}
before = scores.probabilities[[turn.row for turn in chosen]]

drops = {}
for name, spans in (("marked", marked), ("random", at_random)):
    edited = []
    for number, turn in enumerate(chosen):
        past = [each for each in dev[: turn.row] if each.conversation == turn.conversation]
        edited += [each._replace(row=None, conversation=number) for each in past]
        edited.append(
            turn._replace(row=number, conversation=number, text=splice(turn.text, dict.fromkeys(spans[turn], "")))
        )
    after = scorer.score(edited, len(chosen)).probabilities
    drops[name] = (before - after)[np.arange(len(chosen)), before.argmax(1)]
    changed = np.mean(before.argmax(1) != after.argmax(1))
    print(f"{name}: the label's probability falls by {drops[name].mean():.3f}; the label changes in {changed:.1%}")
gap = drops["marked"] - drops["random"]
print(f"difference {gap.mean():.3f} ± {1.96 * gap.std() / len(gap) ** 0.5:.3f}")
