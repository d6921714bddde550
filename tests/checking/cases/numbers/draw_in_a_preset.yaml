avoidlang: 1
extends: shuttle_box
learner:
  presets:
    moutoussis2008:
      critic_rate: uniform(0.1, 0.2)
