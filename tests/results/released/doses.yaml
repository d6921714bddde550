avoidlang: 1
title: A little of every kind of column
parameters:
  dose: 0 mg/kg
  delay: 3 s
  cue: one_of(tone, light)
stimuli:
  tone:
  light:
  shock: {value: -4}
responses:
  cross: {cost: 0.2}
trials:
  warned:
    warning:
      show: cue
      on cross: score avoidance, record prediction as fear, go to rest
      after delay: deliver shock, score failure, go to rest
    rest:
      after 2 s: end
  probe:
    silence:
      after 1 s: end
drugs:
  blocker: {blocks: dopamine, ed50: 0.05 mg/kg, half_life: 1 h}
learner:
  actor_rate: uniform(0.1, 0.3)
design:
  subjects: 2
  factors:
    treatment: [None, NA]
    dose: [50 µg/kg, 0 mg/kg]
phases:
  training:
    gap: 24 h
    for each: delay in 10 s, 4 s, in a Latin square
    run:
      - give dose of blocker
      - 3 trials of warned
      - 1 trial of probe
measures:
  shock_rate: shock per min
expect:
  Shocks are few: shock[training] < 5
