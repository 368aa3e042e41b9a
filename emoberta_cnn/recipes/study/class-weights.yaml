extends: study/utterance
class_weights: true
