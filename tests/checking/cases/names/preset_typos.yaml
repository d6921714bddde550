avoidlang: 1
extends: shuttle_box
learner:
  presets:
    sarsa: {critic_rate: 0.1}
    opel: {critic_rate: 0.1}
