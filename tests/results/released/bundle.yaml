avoidlang: 1
title: A little of every kind of column
step: 1 s

parameters:
  dose: 0 mg/kg
  delay: 3 s
  cue: one_of(tone, light)

stimuli:
  tone:
  light:
  shock:
    value: -4

responses:
  cross:
    cost: 0.2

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
  blocker:
    blocks: dopamine
    ed50: 0.05 mg/kg
    half_life: 1 h

phases:
  training:
    gap: 24 h
    for each: delay in 10 s, 4 s, in a Latin square
    run:
      - give dose of blocker
      - 3 trials of warned
      - 1 trial of probe

learner:
  actor_rate: uniform(0.1, 0.3)
  model: standard
  presets:
    standard:
      representation: microstimuli
      horizon: auto
      discount: 0.97
      critic_rate: 0.15
      temperature: 1
      perseveration: 0
      perseveration_decay: 0
      other_actions: 49
      others_share_weights: true
      actor_start: 0
      actor_floor: none
      value_limit: none
      timing_limit: 200
      dopamine: 1
      serotonin: 1
      clock: seconds
      choice_interval: 1 s
      vigour: 1
      memory: 1 min
      context_salience: 0.3
      memory_salience: 0.35
      critics: two
      critic_trace: 2 s
      worse_critic_rate: same
      associability_rate: 0.1
      actor_rule: full_gradient
      dopamine_twice: false
      actor_trace: 1.5 s
      worse_actor_rate: same
      adaptation: 1 min
      least_scale: 0.25
      forgetting: 10 min
      dopamine_dip: 1
      pavlovian: 4
      flight: 3.4
      half_effect: 0.3
      helplessness_rate: 0.08
      relapse: 0.5
      recovery: 7 day

design:
  subjects: 2
  factors:
    treatment:
      - None
      - NA
    dose:
      - 50 µg/kg
      - 0 mg/kg
  seed: 0

measures:
  shock_rate: shock per min

expect:
  Shocks are few: shock[training] < 5
