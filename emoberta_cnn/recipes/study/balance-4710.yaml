extends: study/utterance
balance: 4710
