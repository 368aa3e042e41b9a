extends: study/utterance
balance: 1427
judge: none
correct_shares: false
