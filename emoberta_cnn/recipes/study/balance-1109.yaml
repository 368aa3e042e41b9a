extends: study/utterance
balance: 1109
judge: none
correct_shares: false
