"""Small checks of behaviour beyond the corpora. The cases are model-written and model-labelled."""

from common import make_parser

import emoberta_cnn

NOT_JOY = {"anger", "disgust", "fear", "neutral", "sadness"}
CALM = {"joy", "neutral"}
UPSET = {"anger", "disgust", "sadness"}
# A conversation of two speakers in turn, and the labels that would do for its last turn.
CASES = {
    "lower case, no punctuation": [
        (["i am so happy for you"], {"joy"}),
        (["i hate this stupid thing"], {"anger"}),
        (["i miss her so much it hurts"], {"sadness"}),
        (["im really scared to go in there"], {"fear"}),
        (["wow i had no idea"], {"surprise"}),
        (["that smell is disgusting"], {"disgust"}),
        (["the train leaves at six"], {"neutral"}),
    ],
    "calm complaints": [
        (["How can I help?", "I am very disappointed with the service I received."], UPSET),
        (["How can I help?", "This is the third time I have been charged twice. It is unacceptable."], UPSET),
        (["Is there anything else?", "No. You have wasted two hours of my day."], UPSET),
        (["How can I help?", "I have been waiting three weeks and nobody has replied."], UPSET),
        (["Did that fix it?", "It still does not work, and frankly I am tired of asking."], UPSET),
        (["How can I help?", "I would like to change my delivery address."], {"neutral"}),
    ],
    "negation": [
        (["I am not happy about this."], NOT_JOY),
        (["That was not fun at all."], NOT_JOY),
        (["I don't love it."], NOT_JOY),
        (["I'm not angry with you."], {"neutral", "joy", "sadness"}),
        (["I am not scared any more."], {"neutral", "joy"}),
    ],
    "negation, in other words": [
        (["Don't worry, nobody here is livid."], CALM),
        (["She isn't terrified of flying these days."], CALM),
        (["I don't hate it."], CALM),
        (["I don't feel gloomy at all."], CALM),
        (["It wasn't disgusting, just plain."], CALM),
        (["That doesn't bother me."], CALM),
        (["I'm not satisfied with the repair."], UPSET),
        (["This is not good enough."], UPSET),
        (["I can't say that I enjoyed it."], NOT_JOY),
        (["I couldn't be happier."], {"joy"}),
    ],
    "emoji": [
        (["😂😂"], {"joy"}),
        (["😡"], {"anger"}),
        (["😢"], {"sadness"}),
        (["😱"], {"fear", "surprise"}),
        (["🤮"], {"disgust"}),
        (["see you tomorrow ❤️"], {"joy"}),
    ],
    "a reply that depends on the turn before": [
        (["I'm so happy we won!", "Me too."], {"joy"}),
        (["I miss him so much. I can't stop crying.", "Me too."], {"sadness"}),
        (["I'm terrified of what comes next.", "So am I."], {"fear"}),
        (["I take the bus on Mondays.", "Me too."], {"neutral"}),
        (["We're getting married!", "Oh my God!"], {"joy", "surprise"}),
    ],
    "such a reply, in other words": [
        (["I'm over the moon about the new house!", "So are we."], {"joy"}),
        (["I adore this song.", "So do I."], {"joy"}),
        (["I'm devastated that the dog died.", "I am too."], {"sadness"}),
        (["I'm livid. They lied to us again.", "As am I."], {"anger"}),
        (["I'm petrified of that exam.", "I am as well."], {"fear"}),
        (["That mould makes me want to vomit.", "Ditto."], {"disgust"}),
        (["I'm in room four.", "So are we."], {"neutral"}),
        (["I park behind the library.", "So do I."], {"neutral"}),
        (["Does the dark terrify you?", "It does."], {"fear"}),
        (["Does the shop open on Sundays?", "It does."], {"neutral"}),
    ],
}

parser = make_parser(__doc__)
parser.add_argument("--models", nargs="+", default=["default", "fast"])
for model in parser.parse_args().models:
    recognizer = emoberta_cnn.load(model)
    for name, cases in CASES.items():
        chats = [[{"speaker": place % 2, "text": text} for place, text in enumerate(texts)] for texts, _ in cases]
        answers = [chat[-1] for chat in recognizer.predict_many(chats)]
        wrong = [each for each, (_, right) in zip(answers, cases, strict=True) if each.emotion not in right]
        print(f"{model}, {name}: {len(cases) - len(wrong)} of {len(cases)}", [(e.text, e.emotion) for e in wrong])
