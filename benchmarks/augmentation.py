"""Contextual substitution against plain nlpaug: the same model, the same turns, fp32, one copy of each."""

import random
import time

from common import corpus, make_parser
from nlpaug.augmenter.word import ContextualWordEmbsAug
from nlpaug.model.lang_models import Bert

from emoberta_cnn.augmentation.contextual import Contextual
from emoberta_cnn.augmentation.options import AugmentOptions
from emoberta_cnn.augmentation.words import Lexicon
from emoberta_cnn.data.table import column

parser = make_parser(__doc__)
parser.add_argument("--turns", type=int, default=256)
args = parser.parse_args()
table, options = corpus("meld", "train", args.corpora), AugmentOptions()
texts = random.Random(0).sample(column(table, "text"), args.turns)

# The least that makes nlpaug run on today's tokenizers.
Bert.token2id = lambda self, token: self.tokenizer.convert_tokens_to_ids(token)
Bert.id2token = lambda self, number: self.tokenizer.convert_ids_to_tokens(number)
plain = ContextualWordEmbsAug(options.mask_model, model_type="bert", aug_p=options.word_share)
ours = Contextual(options, Lexicon(column(table, "text"), column(table, "speaker"), options.word_share))

RUNS = {
    "nlpaug": lambda: [new for first in range(0, len(texts), 32) for new in plain.augment(texts[first : first + 32])],
    "ours": lambda: ours(texts, random.Random(0), lambda _: None),
}
for name, run in RUNS.items():
    start = time.perf_counter()
    count = len(run())
    print(f"{name}: {count / (time.perf_counter() - start):.1f} turns/s")
