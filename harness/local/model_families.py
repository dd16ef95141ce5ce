"""The model families that load from safetensors checkpoints, and their named models."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ThinkingFormat:
    """How a model is made to think, and how its reply is delimited afterwards."""

    instruction: str = ""
    """Appended to the system message, for chat templates that ignore their thinking switch when there is one."""
    opening: str = ""
    """The first words of the reasoning, for models that leave it empty after examples without any."""
    reply_prefix: str = "\n"
    reply_suffix: str | None = None


@dataclass(frozen=True)
class ModelFamily:
    name: str
    model_type: str
    """`model_type` in the checkpoint's config.json."""
    gguf_architecture: str
    gguf_pre_tokenizer: str
    pre_tokenizer_steps: tuple[str, ...]
    """The step types in tokenizer.json that `gguf_pre_tokenizer` reproduces."""
    revisions: dict[str, str]
    """The pinned commit of each hub repository."""
    thinking_format: ThinkingFormat = ThinkingFormat()


MODEL_FAMILIES = (
    ModelFamily(
        name="SmolLM2",
        model_type="llama",
        gguf_architecture="llama",
        gguf_pre_tokenizer="smollm",
        pre_tokenizer_steps=("Digits", "ByteLevel"),
        revisions={
            "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
            "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
            "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        },
    ),
    ModelFamily(
        name="SmolLM3",
        model_type="smollm3",
        gguf_architecture="smollm3",
        gguf_pre_tokenizer="llama-bpe",
        pre_tokenizer_steps=("Split", "ByteLevel"),
        revisions={"HuggingFaceTB/SmolLM3-3B": "fcdab600285a1a9288ed2b08a38e2499bb9cca79"},
        thinking_format=ThinkingFormat(opening="\nOkay,"),
    ),
    ModelFamily(
        name="Granite 3",
        model_type="granite",
        gguf_architecture="llama",  # Granite is Llama with four multipliers, which `write_gguf` folds into the weights.
        gguf_pre_tokenizer="gpt-2",
        pre_tokenizer_steps=("ByteLevel",),
        revisions={"ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0"},
        thinking_format=ThinkingFormat(
            instruction="Reason inside <think></think> first, then give your reply inside <response></response>.",
            reply_prefix="<response>",
            reply_suffix="</response>",
        ),
    ),
)
PINNED_REVISIONS = {name: revision for family in MODEL_FAMILIES for name, revision in family.revisions.items()}


def find_family(model_type: str | None) -> ModelFamily | None:
    return next((family for family in MODEL_FAMILIES if family.model_type == model_type), None)


def get_short_name(repository: str) -> str:
    """Return the repository's name without its owner and `-Instruct` suffix."""
    name = repository.rpartition("/")[2]
    return name[: len(name.lower().removesuffix("-instruct"))]


def resolve_model_name(name: str) -> str:
    """Return the pinned repository for a short name such as `smollm2-360m-instruct`, or else `name` unchanged."""
    repositories = {get_short_name(repository).lower(): repository for repository in PINNED_REVISIONS}
    return repositories.get(name.lower().removesuffix("-instruct"), name)


def describe_supported_sources() -> str:
    """Return the remedy for a model that cannot be loaded."""
    names = ", ".join(f"local/{get_short_name(repository)}" for repository in PINNED_REVISIONS)
    families = ", ".join(family.name for family in MODEL_FAMILIES)
    return (
        f"Use a named model ({names}), a safetensors chat checkpoint of these families ({families}), a GGUF file "
        "(local/OWNER/REPOSITORY/FILE.gguf), a repository in OpenVINO's format, or a server such as llama-server."
    )
