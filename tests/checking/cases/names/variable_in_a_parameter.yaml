avoidlang: 1
extends: shuttle_box
variables:
  earned: 0
parameters:
  price: earned + 1 each trial
