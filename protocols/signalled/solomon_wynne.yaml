avoidlang: 1
title: Solomon and Wynne's shuttle box
source: Solomon & Wynne (1953), Psychological Monographs 67(4), as described in the BUGS example "Dogs"
description: >
  The lights go out and a barrier is raised. Shock follows unless the subject jumps.
  From the source: the 10 s warning and the 25 trials.
  Illustrative: the 30 s limit on shock, the 3 min interval and the unshocked control group.
  To fit the dogs' own data, use solomon_wynne1953/dogs.
step: 1 s

stimuli:
  darkness:
  shock: {value: -4}

contexts: [box]

responses:
  jump: {cost: 0.2}

trials:
  warned:
    warning:
      show: darkness
      on jump: score avoidance, go to interval
      after 10 s: go to danger
    danger:
      show: darkness, shock if group == shocked
      on jump: score escape, go to interval
      after 30 s: score failure, go to interval
    interval:
      prevent: jump
      after 3 min: end

phases:
  training:
    context: box
    run: 25 trials of warned

design:
  subjects: 30
  factors:
    group: [shocked, unshocked]

expect:
  Avoidance is learned in 25 trials:
    avoidance[shocked, trials 21-25] > avoidance[unshocked, trials 21-25] + 0.2
  Jumps get faster: latency[shocked, trials 21-25] < latency[shocked, trials 1-5] - 2 s
