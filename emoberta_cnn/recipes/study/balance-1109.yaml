extends: study/utterance
balance: 1109
