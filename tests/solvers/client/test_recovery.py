from hypothesis import given
from hypothesis import strategies as st

from claimcut.solvers.client.errors import ErrorKind, ProviderError, RequestFeature
from claimcut.solvers.client.recovery import AttemptState, RecoveryAction, select_recovery_action

FEATURES = st.frozensets(st.sampled_from(RequestFeature))
ERRORS = st.builds(
    ProviderError,
    kind=st.sampled_from(ErrorKind),
    message=st.just(""),
    status=st.sampled_from([None, 400, 403, 404, 413, 422, 429, 500, 503]),
    mentioned_features=FEATURES,
)
STATES = st.builds(AttemptState, FEATURES.map(sorted), FEATURES, st.booleans(), st.booleans())


@given(ERRORS, STATES)
def test_every_action_is_allowed_by_the_state_so_recovery_terminates(error, state):
    allowed = {*state.features, RecoveryAction.REPORT_FAILURE, RecoveryAction.REPORT_OVERFLOW}
    if state.can_retry:
        allowed.add(RecoveryAction.RETRY)
    if state.can_regenerate:
        allowed.add(RecoveryAction.REGENERATE)
    assert select_recovery_action(error, state) in allowed


@given(ERRORS, STATES)
def test_blocked_prompt_and_rate_limit_never_drop_a_feature(error, state):
    if error.kind in (ErrorKind.BLOCKED, ErrorKind.RATE_LIMIT, ErrorKind.LOADING):
        assert isinstance(select_recovery_action(error, state), RecoveryAction)
