avoidlang: 1
extends: shuttle_box
trials:
  b: {like: warned}
  c: {like: warned}
phases:
  training:
    run: 5 trials of warned, 5 trials of b and 5 trials of c, shuffled
