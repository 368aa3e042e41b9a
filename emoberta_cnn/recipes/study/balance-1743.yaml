extends: study/utterance
balance: 1743
judge: none
correct_shares: false
