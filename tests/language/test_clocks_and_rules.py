"""When rules fire and what they read. Steps are numbered from 0; step n runs from n s to n + 1 s."""

import pytest
from language.running import row, run

from avoidlang.syntax.diagnostics import InputError


def test_a_state_entered_during_a_step_has_clock_0_through_the_next():
    result = run("""
        trials:
          probe:
            first:
              on press: go to second
              after 9 s: end
            second:
              show: tone if state_time == 0 s, light from 1 s to 3 s
              after 4 s: end
        learner: {model: scripted, respond: {press: trial_time == 1 s}}
    """)
    assert result.showing("tone") == [2]
    assert result.showing("light") == [3, 4]
    assert row(result.trials)["duration_s"] == 6


def test_conditions_read_the_clock_at_the_start_of_a_step_and_timed_rules_at_its_end():
    result = run("""
        trials:
          probe:
            only:
              show: tone if state_time == 2 s
              prevent: poke if state_time == 2 s
              on press: record state_time / 1 s as at_press, score hit
              when tone: record state_time / 1 s as at_when
              after 5 s: end
        learner: {model: scripted, respond: {poke: true, press: true}}
    """)
    assert result.showing("tone") == result.responding("press") == [2]
    assert row(result.trials, "at_press", "at_when", "latency_s") == [2, 3, 3]


def test_a_response_in_the_last_step_beats_the_time_out():
    result = run("""
        trials:
          probe:
            only:
              after 3 s: score miss, deliver shock, end
              on press: score hit, end
        phases: {main: {run: 2 trials of probe}}
        learner: {model: scripted, respond: {press: trial == 1 and trial_time == 2 s}}
    """)
    assert result.trials.select("outcome", "latency_s", "shock").rows() == [("hit", 3, 0), ("miss", 3, 1)]


def test_rules_apply_in_written_order_until_one_leaves_and_the_trial_comes_before_the_schedules():
    result = run("""
        variables: {digits: 0}
        trials:
          probe:
            first:
              on press: set digits to digits * 10 + 1
              on press if digits == 1: set digits to digits * 10 + 2, go to second
              on press if digits > 0: set digits to 0
            second:
              after 1 s: record digits as digits_seen, end
        schedules:
          listed_second: {only: {on press: set digits to digits * 10 + 4}}
          listed_first: {only: {on press: set digits to digits * 10 + 3}}
        phases: {main: {alongside: "listed_first, listed_second", run: 1 trial of probe}}
        learner: {model: scripted, respond: {press: trial_time == 0 s}}
    """)
    assert row(result.trials)["digits_seen"] == 1234


def test_rules_on_the_trials_or_sessions_clock_fire_in_a_state_just_entered():
    result = run("""
        trials:
          probe:
            first:
              on press: go to second
            second:
              when tone or not tone: count whens
              after 2 s of the trial: count by_trial
              every 2 s of the session: count by_session
              after 1 s: end
        learner: {model: scripted, respond: {press: trial_time == 1 s}}
    """)
    assert row(result.trials, "duration_s", "by_trial", "by_session", "whens") == [3, 1, 1, 1]


def test_the_sessions_clock_keeps_its_beat_whichever_states_came_before():
    result = run("""
        trials:
          probe:
            first: {after 4 s: go to second}
            second:
              every 3 s of the session: deliver food
              after 4 s: end
        phases: {main: {run: 2 trials of probe}}
    """)
    # The second state lasts from 4 to 8 s and from 12 to 16 s. It is entered just in time for the beat at 12 s.
    assert result.delivering("food") == [5, 11, 14]


def test_after_with_a_condition_is_tested_once():
    result = run("""
        trials:
          probe:
            only:
              show: tone from 2 s to 6 s
              after 2 s if tone: deliver shock
              after 3 s if tone: deliver food
              after 6 s: end
    """)
    assert (result.delivering("shock"), result.delivering("food")) == ([], [2])


def test_on_n_times_counts_every_response_and_tests_its_condition_on_the_nth():
    result = run("""
        trials:
          probe:
            only:
              on press 3 times if state_time >= 3 s: deliver food
              after 10 s: end
        phases: {main: {run: 2 trials of probe}}
        learner: {model: scripted, respond: {press: true}}
    """)
    assert result.delivering("food") == [5, 8, 15, 18]


def test_every_draws_anew_at_each_firing():
    result = run("""
        trials:
          probe:
            only:
              every cycle(1 s, 2 s, 4 s): deliver food
              after 14 s: end
    """)
    assert [step + 1 for step in result.delivering("food")] == [1, 3, 7, 8, 10, 14]


def test_go_to_restarts_a_state_even_from_itself():
    result = run("""
        trials:
          probe:
            only:
              enter: count entries
              on press: go to only
              after 3 s: end
        learner: {model: scripted, respond: {press: trial_time == 2 s}}
    """)
    assert row(result.trials, "duration_s", "entries") == [6, 2]


def test_if_and_windows_bind_to_one_item_of_a_list():
    result = run("""
        trials:
          probe:
            only:
              show: tone, light from 1 s to 2 s, shock if trial_time >= 2 s
              prevent: press, poke if trial_time >= 1 s
              after 3 s: end
        learner: {model: scripted, respond: {press: true, poke: true}}
    """)
    assert [result.showing(name) for name in ("tone", "light", "shock")] == [[0, 1, 2], [1], [2]]
    assert [step.response for step in result.steps] == ["poke", "other", "other"]


def test_a_stimulus_name_reads_what_was_present_in_part_1_and_never_a_delivery():
    result = run("""
        trials:
          probe:
            first:
              show: tone
              on press: deliver shock, go to second
            second:
              show: light
              enter if tone and not light: count read_the_old_step
              enter if shock: count read_the_delivery
              after 1 s: end
        learner: {model: scripted, respond: {press: true}}
    """)
    assert row(result.trials, "read_the_old_step", "read_the_delivery") == [1, 0]


def test_variables_last_for_life_a_session_or_a_trial():
    result = run("""
        variables: {a: 0, b: 0 each session, c: 10 each trial}
        trials:
          probe:
            only:
              enter: add 1 to a, add 1 to b, add 1 to c
              after 1 s: record a as life, record b as daily, record c as fresh, end
        phases: {main: {sessions: 2, run: 2 trials of probe}}
    """)
    assert result.trials.select("life", "daily", "fresh").rows() == [
        (1, 1, 11),
        (2, 2, 11),
        (3, 1, 11),
        (4, 2, 11),
    ]


def test_end_in_a_schedule_stops_it_for_the_session():
    result = run("""
        schedules:
          once:
            only:
              show: tone
              after 2 s: deliver food, end
        phases: {main: {sessions: 2, alongside: once, run: wait 5 s}}
    """)
    assert result.showing("tone") == [0, 1, 5, 6]
    assert result.delivering("food") == [1, 6]


def test_a_paused_schedule_shows_prevents_and_does_nothing_and_its_clock_stops():
    result = run("""
        trials:
          probe:
            only:
              pause: feeder if trial_time >= 1 s and trial_time < 4 s
              after 7 s: end
        schedules:
          feeder:
            only:
              show: light
              prevent: press
              on poke: count pokes_seen
              every 2 s: deliver food
        phases: {main: {alongside: feeder, run: 1 trial of probe}}
        learner: {model: scripted, respond: {press: trial_time != 2 s, poke: true}}
    """)
    assert result.showing("light") == [0, 4, 5, 6]
    assert result.responding("press") == [1, 3]
    assert result.delivering("food") == [4, 6]
    assert row(result.trials, "poke", "pokes_seen") == [5, 4]


def test_after_end_the_step_finishes_in_the_old_trial_then_come_until_the_next_item_and_enter():
    result = run("""
        variables: {digits: 0}
        trials:
          probe:
            only:
              enter: set digits to digits * 10 + 1, record digits as opening
              on press: end
        schedules:
          feeder:
            only:
              every 1 s: deliver food, set digits to digits * 10 + 2
        phases:
          main:
            alongside: feeder
            until: digits == 12312
            run: [1 trial of probe, set digits to digits * 10 + 3, 5 trials of probe]
        learner: {model: scripted, respond: {press: true}}
    """)
    assert result.trials.select("opening", "food").rows() == [(1, 1), (1231, 1)]


def test_until_needs_its_whole_window_within_the_phase_and_ends_the_phase():
    result = run("""
        trials:
          probe:
            only: {after 1 s: "score hit, end"}
        phases:
          before: {run: 4 trials of probe}
          main:
            sessions: 5
            run: [2 trials of probe, wait 10 s]
            until: mean(hit, last 3 trials) >= 1
    """)
    assert result.sessions.select("phase", "trials", "duration_s").rows() == [
        ("before", 4, 4),
        ("main", 2, 12),
        ("main", 1, 1),
    ]


def test_a_trial_cut_short_gets_a_row_and_fires_no_more_rules():
    result = run("""
        trials:
          probe:
            only: {after 4 s: "score hit, deliver food, end"}
        phases: {main: {run: [trials of probe for 10 s, wait 5 s]}}
    """)
    assert result.trials.select("outcome", "duration_s").rows() == [("hit", 4), ("hit", 4), (None, 2)]
    assert row(result.sessions, "food", "duration_s") == [2, 15]


def test_a_stimulus_shown_by_two_machines_is_felt_and_counted_once():
    result = run("""
        trials:
          probe:
            only: {show: shock from 1 s to 3 s, after 5 s: end}
        schedules:
          background:
            only: {show: shock from 1 s to 4 s}
        phases: {main: {alongside: background, run: 1 trial of probe}}
    """)
    assert [step.reward for step in result.steps] == [-4, -4, -4, 0, 0]
    assert row(result.trials)["shock"] == 1


def test_other_remains_when_every_response_is_prevented():
    result = run("""
        phases: {main: {prevent: "press, poke", run: wait 20 s}}
        learner: {model: radell2015, other_actions: 1}
    """)
    assert [step.response for step in result.steps] == ["other"] * 20


def test_the_first_score_and_the_last_record_stand_and_latency_can_be_restarted():
    result = run("""
        trials:
          probe:
            only:
              after 2 s if trial == 2: start latency
              after 4 s if trial == 3: score late with latency 1 min
              after 5 s: score hit, record 1 as mark
              after 6 s: score miss, record 2 as mark, end
        phases: {main: {run: 3 trials of probe}}
    """)
    assert result.trials.select("outcome", "latency_s", "mark").rows() == [
        ("hit", 5, 2),
        ("hit", 3, 2),
        ("late", 60, 2),
    ]


def test_a_trigger_that_two_states_share_strikes_once_and_hides_no_other():
    result = run("""
        trials:
          probe:
            first:
              every 2 s of the session: deliver food
              after 4 s: go to second
            second:
              every 2 s of the session: deliver food
              after 4 s of the trial: go to third
            third:
              after 4 s of the trial: deliver shock
              every 4 s of the session: end
    """)
    assert row(result.trials, "duration_s", "food", "shock") == [4, 2, 0]


def test_a_session_opens_in_its_own_context_with_nothing_left_from_before():
    result = run("""
        trials:
          probe:
            only:
              show: tone
              enter: record box as in_box, record tone as heard
              after 1 s: end
        phases:
          early: {context: home, run: 2 trials of probe}
          late: {context: box, run: [1 trial of probe, wait 1 s in home, 1 trial of probe]}
    """)
    assert result.trials.select("in_box", "heard").rows() == [(0, 0), (0, 1), (1, 0), (1, 0)]


def test_a_recent_count_takes_in_a_delivery_at_once_and_keeps_it_for_its_window():
    result = run("""
        trials:
          probe:
            only:
              show: tone if count(shock, last 3 s) > 0
              after 2 s: deliver shock, deliver shock, record count(shock, last 3 s) as shocks
              after 9 s: end
    """)
    assert row(result.trials)["shocks"] == 2
    assert result.showing("tone") == [2, 3, 4]


def test_the_number_of_deliveries_takes_in_the_rules_earlier_actions():
    result = run("""
        trials:
          probe:
            only:
              after 2 s: deliver shock 2 times, deliver food (count(shock, last 3 s)) times, end
    """)
    assert row(result.trials)["food"] == 2


def test_a_value_out_of_range_is_not_blamed_on_a_sound_one_inside_it():
    with pytest.raises(InputError, match="this chance came out as 2,"):
        run("""
            variables: {spread: 0}
            trials: {probe: {only: {after 1 s: "deliver food if chance(normal(2, spread)), end"}}}
        """)


def test_a_stimulus_can_be_delivered_several_times_at_once():
    result = run("""
        trials:
          probe:
            only:
              after 1 s: deliver food 3 times, deliver shock (trial - 1) times, end
        phases: {main: {run: "3 trials of probe, deliver food 2 times"}}
    """)
    assert result.trials.select("food", "shock").rows() == [(3, 0), (3, 1), (3, 2)]
    assert row(result.sessions, "food") == [11]


def test_a_wait_ends_at_its_condition_or_its_time_whichever_is_first():
    result = run("""
        variables: {earned: 0}
        schedules:
          feeder:
            running:
              every 2 s: add 1 to earned
        phases:
          main:
            sessions: 3
            alongside: feeder
            run: wait 9 s or until earned >= 6
    """)
    assert result.sessions["duration_s"].to_list() == [9, 4, 1]
