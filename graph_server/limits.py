"""Input limits, and the error for invalid input."""

MAX_ID_LENGTH = 200
MAX_CLAIM_LENGTH = 2_000
MAX_QUOTE_LENGTH = 10_000  # also questions and reasons
MAX_RUNS_PER_ITEM = 100
MAX_COMPETING_VALUES = 64  # per property or question; each attacks all the others
MAX_CLAIMS_PER_GRAPH = 20_000
MAX_EDGES_PER_GRAPH = 100_000
MAX_DOCUMENTS_PER_GRAPH = 200_000
MAX_CHARACTERS_PER_GRAPH = 50_000_000
MAX_GRAPHS_PER_STORE = 1_000
MAX_REVISION = 2**53  # JSON clients represent larger integers inexactly


class GraphInputError(Exception):
    """Invalid input. Raised before any state changes; `GraphStore` returns it as {"error": message}."""
