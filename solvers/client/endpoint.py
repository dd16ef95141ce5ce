"""State that all calls to one model share: its health, and the request features that it accepts."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from inspect_ai.model import Model, ModelAPI

from claimcut.solvers.client.errors import ProviderError, RequestFeature
from claimcut.solvers.parsing import REMEDIES, Failure

MIN_WARNING_FAILURE_RATE = 0.1

logger = logging.getLogger(__name__)


class EndpointError(RuntimeError):
    """No call to a model can succeed, so the run ends without a score."""

    def __init__(self, model: Model | str, provider_error: ProviderError) -> None:
        super().__init__(f"{model} cannot be used: {provider_error.message.rstrip('.')}. {provider_error.remedy}")
        self.provider_error = provider_error


class Refusal(NamedTuple):
    feature: RequestFeature
    variant: object
    message: str


class Endpoint:
    def __init__(self, name: str) -> None:
        self.name = name
        self.response_count = 0  # HTTP responses of any status
        self.reply_count = 0  # Successful requests, including cache hits
        self.consecutive_failure_count = 0
        self.feature_support: dict[tuple[RequestFeature, object], bool] = {}
        """Whether the server accepts each variant of a feature. See `Request.get_features`."""
        self.min_context_tokens = 0  # The longest prompt that the server has read in full
        self.max_context_tokens = math.inf  # The smallest size beyond which it has not
        self._failure_counts: Counter[Failure | None] = Counter()
        self._warned_topics: set[str] = set()

    def record_result(self, failure: Failure | None) -> None:
        """Count a finished call, and log a remedy once truncation or overflow is frequent."""
        self._failure_counts[failure] += 1
        count, total = self._failure_counts[failure], self._failure_counts.total()
        if failure in ("truncated", "overflow") and count > MIN_WARNING_FAILURE_RATE * total:
            self.warn_once(failure, f"{count} of {total} calls so far ended as '{failure}'. {REMEDIES[failure]}")

    def record_features(self, sent: Mapping[RequestFeature, object], refusals: Iterable[Refusal]) -> None:
        """Record the features `sent` in a successful request, and the `refusals` that preceded it in the same call."""
        self.feature_support.update(dict.fromkeys(sent.items(), True))
        for feature, variant, message in refusals:
            if not self.feature_support.setdefault((feature, variant), False):
                self.warn_once(feature, f"the server refuses {feature}, so calls continue without it: {message}")

    def has_refused(self, feature: RequestFeature) -> bool:
        return any(key[0] is feature and not is_accepted for key, is_accepted in self.feature_support.items())

    def warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned_topics:
            self._warned_topics.add(topic)
            logger.warning(f"{self.name}: {message}")


_ENDPOINTS: WeakKeyDictionary[ModelAPI, Endpoint] = WeakKeyDictionary()


def get_endpoint(model: Model) -> Endpoint:
    return _ENDPOINTS.get(model.api) or _ENDPOINTS.setdefault(model.api, Endpoint(str(model)))


def is_embedded(model: Model) -> bool:
    """Return whether the provider runs the model on this machine, without HTTP. Defaults come from `get_profile`."""
    return bool(getattr(model.api, "is_embedded", False))
