"""Short exchanges made from patterns, for two things that the corpora hardly teach.

A denied feeling is not that feeling, and a bare reply takes its feeling from the turn before. The phrases are
model-written and model-labelled. The cases "in other words" in benchmarks/behaviour.py must stay out of them.
"""

import random
from collections.abc import Iterator

from datasets import Dataset

from emoberta_cnn.data.corpora import Corpus
from emoberta_cnn.data.table import make_table

EXCHANGES = Corpus(
    name="everyday-exchanges",
    credit="This project's pattern-made exchanges, model-written and model-labelled",
    terms="Apache-2.0",
    location="",
    files={},
    read=lambda _: iter(()),
)
CONVERSATIONS = 600
Exchange = list[tuple[str, str]]  # texts and labels

STATES = {
    "anger": "angry|mad|furious|annoyed|irritated|cross|fed up|outraged",
    "disgust": "disgusted|grossed out|revolted|sickened|repulsed",
    "fear": "scared|afraid|frightened|worried|nervous|anxious",
    "joy": "happy|glad|pleased|delighted|thrilled|excited",
    "sadness": "sad|upset|heartbroken|miserable|hurt|depressed",
    "surprise": "surprised|shocked|amazed|stunned|astonished",
    "neutral": "at home|ready|on the list|in town|free on Friday|a member|at the office|left-handed",
}
REMARKS = {
    "anger": "I hate being kept waiting|I've had enough of their excuses|I resent the way he spoke to us|"
    "I'm sick of being ignored|I can't stand that man",
    "disgust": "I find that sauce revolting|I think the toilets here are gross|I nearly threw up at the stench|"
    "I find his habits vile",
    "fear": "I dread the results|I fear the worst|I keep panicking about the operation|I get the creeps in that house",
    "joy": "I love this place|I had a wonderful time|I can't wait for the trip|I really enjoyed the show|"
    "I feel great today",
    "sadness": "I feel so lonely|I cried all night|I wish she were still with us|I feel awful about losing it|"
    "I miss the old days",
    "surprise": "I can't believe they did that|I never saw that coming|I did not expect this at all",
    "neutral": "I work in sales|I ordered the blue one|I usually pay by card|I live near the station|"
    "I got the email|I have a meeting at ten|I use the mobile app",
}
ABOUT = "|||| about it| about the delay| about the news| about all this| about what happened| today| right now"
DEGREES = "|||so |really |very |quite |a bit "
AGREEMENTS = "Me too|Same here|Same|Yeah, me too|You and me both|I feel the same|That makes two of us|Likewise"
DENIALS = (
    "I'm not {}|I am not {}|I'm really not {}|We're not {}|I wasn't {}|Honestly, I'm not {}|I'm no longer {}|"
    "No, I'm not {}|I was never {}"
)
DISPLEASED = {"happy": "anger", "pleased": "anger", "thrilled": "anger"}  # "not pleased" is a complaint
YESES = "Yes|Yes, I am|I am|Yeah|Of course I am|Yes, actually"
NOES = "No|No, I'm not|Not at all|Not really|Nope"


def exchanges() -> Dataset:
    """Always the same. A conversation holds several exchanges, so that only the turn just before gives the answer."""
    chance = random.Random(0)
    return make_table(
        {"conversation": str(number), "speaker": "AB"[place % 2], "text": text, "label": label}
        for number in range(CONVERSATIONS)
        for place, (text, label) in enumerate(_conversation(chance))
    )


def _conversation(chance: random.Random) -> Iterator[tuple[str, str]]:
    for _ in range(chance.randint(1, 3)):
        yield from _exchange(chance)


def _exchange(chance: random.Random) -> Exchange:
    def pick(options: str) -> str:
        return chance.choice(options.split("|"))

    label = chance.choice([*STATES, "neutral"])
    felt = label != "neutral"
    state = pick(STATES[label])
    about = pick(ABOUT) * felt
    denied = DISPLEASED.get(state, "neutral")
    claim = chance.choice([pick("I'm |I am ") + pick(DEGREES) * felt + state + about, pick(REMARKS[label])])
    agreed = [(claim + pick(".|.|!" if felt else "."), label), (pick(AGREEMENTS) + ".", label)]
    question = (f"Are you {state}{about}?", "neutral")
    denial = [(pick(DENIALS).format(state) + about + ".", denied)]
    answered = [question, chance.choice([(pick(YESES) + ".", label), (pick(NOES) + ".", denied)])]
    return chance.choice([agreed, agreed, denial, denial, answered])
