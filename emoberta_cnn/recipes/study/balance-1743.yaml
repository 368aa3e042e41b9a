extends: study/utterance
balance: 1743
