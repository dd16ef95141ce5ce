"""Process-wide settings of the Hugging Face hub client, shared by model and dataset downloads."""

MAX_METADATA_TIMEOUT_SECONDS = 3600


def configure_hub_client() -> None:
    """Cap `HF_HUB_ETAG_TIMEOUT`. Call this before any request to the hub.

    Values such as 1500000000, which users set to disable the timeout, overflow the socket layer's limit.
    """
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_METADATA_TIMEOUT_SECONDS)
