"""Remembering what has been worked out about a protocol, without keeping every protocol alive."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_PROTOCOLS = 16


def per_protocol(maxsize: int) -> Callable[[Function], Function]:
    """As `lru_cache`, with a cache of this size for each of the last few protocols.

    The function's first argument is a protocol, or has one as `protocol`. Each load makes a new protocol, so a
    single large cache would hold on to thousands of them.
    """

    def decorate(function: Function) -> Function:
        @lru_cache(_PROTOCOLS)
        def cached_for(protocol: object) -> Callable[..., Any]:
            return lru_cache(maxsize)(function)

        @wraps(function)
        def cached(first: object, *rest: object) -> Any:
            return cached_for(getattr(first, "protocol", first))(first, *rest)

        return cast(Function, cached)

    return decorate
