"""The experiment: phases, trials, schedules and drugs, compiled into the one function `step.advance`."""
