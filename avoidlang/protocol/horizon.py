"""What `horizon: auto` means for a protocol."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from avoidlang.protocol.actions import Action, End, GoTo
from avoidlang.protocol.model import Protocol, State
from avoidlang.protocol.triggers import Enter, On


@lru_cache(maxsize=16)
def omits_the_interval(protocol: Protocol) -> bool:
    """Whether a response to a trial's opening cue ends the trial, so that the next cue would follow unbroken."""
    for trial in protocol.trials:
        states = {state.name: state for state in trial.states}
        first = GoTo(trial.span, trial.states[0].name)
        opening = [states[own.target] for own in _at_once([first], states) if isinstance(own, GoTo)]
        for state in opening:
            answers = [own for rule in state.rules if isinstance(rule.trigger, On) for own in rule.actions]
            if state.show and any(isinstance(action, End) for action in _at_once(answers, states)):
                return True
    return False


def _at_once(actions: Iterable[Action], states: Mapping[str, State]) -> Iterator[Action]:
    """Some actions, and those of the `enter` rules that they can lead to."""
    waiting, seen = list(actions), set()
    while waiting:
        action = waiting.pop()
        yield action
        if isinstance(action, GoTo) and action.target not in seen:
            seen.add(action.target)
            entering = [rule for rule in states[action.target].rules if isinstance(rule.trigger, Enter)]
            waiting += [own for rule in entering for own in rule.actions]
