extends: study/attention
layout: utterance
