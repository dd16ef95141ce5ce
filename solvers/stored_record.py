"""Records that a solver leaves in a sample's store, for scorers and reports."""

from typing import ClassVar, Self

from inspect_ai.util import Store
from pydantic import BaseModel


class StoredRecord(BaseModel):
    """Unlike inspect's `StoreModel`, it is written whole, and tells a missing record from one with default values."""

    key: ClassVar[str]

    def save(self, store: Store) -> None:
        store.set(self.key, self.model_dump())

    @classmethod
    def load(cls, store: Store) -> Self | None:
        return cls(**store.get(cls.key)) if cls.key in store else None
