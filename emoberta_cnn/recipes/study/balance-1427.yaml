extends: study/utterance
balance: 1427
