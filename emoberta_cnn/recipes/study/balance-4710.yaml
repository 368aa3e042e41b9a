extends: study/utterance
balance: 4710
judge: none
correct_shares: false
