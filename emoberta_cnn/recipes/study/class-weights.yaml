extends: study/utterance
class_weights: true
correct_shares: false
