"""The decision on how a call continues after an error."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from claimcut.solvers.client.errors import ErrorKind, ProviderError, RequestFeature

# Features that a server's generation code can fail on, as opposed to its request validation.
_GENERATION_FEATURES = (RequestFeature.LOGPROBS, RequestFeature.SCHEMA)


class RecoveryAction(Enum):
    RETRY = auto()  # Send the request again after a backoff.
    REGENERATE = auto()  # Send it again at once, because only this generation may be at fault.
    REPORT_OVERFLOW = auto()
    REPORT_FAILURE = auto()


@dataclass(frozen=True)
class AttemptState:
    features: Sequence[RequestFeature]
    """The optional features of the failed request, least important first."""
    accepted_features: Collection[RequestFeature] = ()
    """Those that the endpoint has accepted in another request."""
    can_retry: bool = False
    """Whether the retry limits allow another attempt after this error."""
    can_regenerate: bool = False


def select_recovery_action(error: ProviderError, state: AttemptState) -> RecoveryAction | RequestFeature:
    """Return the action after `error`, or the feature to drop before the request is sent again."""
    suspect = next(iter(_list_suspect_features(error, state)), None)
    # A server that validates its output reports one invalid generation like a refused request.
    is_ambiguous = suspect and (suspect is RequestFeature.SCHEMA or suspect not in error.mentioned_features)
    may_be_invalid_output = error.kind is ErrorKind.REFUSED and error.status != 404 and is_ambiguous
    if state.can_regenerate and (may_be_invalid_output or error.kind is ErrorKind.BLANK_REPLY):
        return RecoveryAction.REGENERATE
    if suspect:
        return suspect
    if state.can_retry:
        return RecoveryAction.RETRY
    return RecoveryAction.REPORT_OVERFLOW if error.kind is ErrorKind.OVERFLOW else RecoveryAction.REPORT_FAILURE


def may_have_generated(error: ProviderError, action: RecoveryAction | RequestFeature) -> bool:
    """Return whether the failed request may have been billed, so that the next one uses the call budget."""
    return error.kind is ErrorKind.EMPTY_RESPONSE or action in (RecoveryAction.REGENERATE, RequestFeature.SCHEMA)


def list_refused_features(dropped: Mapping[RequestFeature, ProviderError]) -> list[RequestFeature]:
    """Return the features to omit from later calls, given those that a call `dropped`, in order, until it succeeded.

    A feature is known to be refused if its error named it, or if dropping it was the step that made the call succeed.
    """
    return [
        feature
        for index, (feature, error) in enumerate(dropped.items(), 1)
        if error.kind in (ErrorKind.REFUSED, ErrorKind.TRANSIENT)
        and (feature in error.mentioned_features or index == len(dropped))
    ]


def _list_suspect_features(error: ProviderError, state: AttemptState) -> list[RequestFeature]:
    mentioned = [feature for feature in state.features if feature in error.mentioned_features]
    untested = [feature for feature in state.features if feature not in state.accepted_features]
    match error.kind:
        case ErrorKind.OVERFLOW:  # Without `max_tokens`, the server uses the remaining context.
            return [feature for feature in mentioned if feature is RequestFeature.MAX_TOKENS]
        case ErrorKind.INVALID_GENERATION:
            return [feature for feature in state.features if feature is RequestFeature.SCHEMA]
        case ErrorKind.REFUSED if mentioned:
            return mentioned
        case ErrorKind.REFUSED if error.status in (400, 422):
            return [feature for feature in state.features if feature in untested or feature is RequestFeature.SCHEMA]
        case ErrorKind.REFUSED | ErrorKind.TRANSIENT if error.status in (404, 500, 501) and not state.can_retry:
            return [feature for feature in untested if feature in _GENERATION_FEATURES]
    return []
