"""Prompt lookup: guess a sequence's next tokens from earlier occurrences of its last ones."""

from collections.abc import Sequence

import numpy as np

# The estimated probability that a guess is correct, by the length of the matched suffix.
ACCEPTANCE_BY_MATCH_LENGTH = (0.0, 0.35, 0.6, 0.75, 0.85, 0.88, 0.92)
MAX_DRAFT_TOKENS = 16


def propose_draft(token_ids: Sequence[int], min_probability: float) -> list[int]:
    """Return the longest continuation whose estimated probability of acceptance is at least `min_probability`."""
    tokens = np.array(token_ids)
    draft: list[int] = []
    probability = 1.0
    while len(draft) < MAX_DRAFT_TOKENS:
        # The positions that follow an occurrence of the longest repeated suffix.
        positions, match_length = np.arange(1, len(tokens)), 0
        while match_length < len(ACCEPTANCE_BY_MATCH_LENGTH) - 1:
            candidates = positions[positions > match_length]
            matching = candidates[tokens[candidates - match_length - 1] == tokens[-match_length - 1 :][0]]
            if not matching.size:
                break
            positions, match_length = matching, match_length + 1
        if not match_length:
            break
        successors, counts = np.unique(tokens[positions], return_counts=True)
        probability *= ACCEPTANCE_BY_MATCH_LENGTH[match_length] * counts.max() / counts.sum()
        if probability < min_probability:
            break
        draft.append(int(successors[counts.argmax()]))
        tokens = np.append(tokens, draft[-1])
    return draft
