"""Allocation of KV cache blocks, with reuse of the prefixes that earlier sequences computed."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

BLOCK_SIZE = 32


@dataclass(eq=False)
class Block:
    """A node of the prefix tree: it stores the keys and values of `token_ids`, which follow those of `parent`."""

    index: int
    token_ids: list[int] = field(default_factory=list)
    parent: Block | None = None
    children: list[Block] = field(default_factory=list)
    reference_count: int = 0


class BlockPool:
    """`copy_block(source_index, target_index)` copies a block's keys and values."""

    def __init__(self, block_count: int, copy_block: Callable[[int, int], None]) -> None:
        self._copy_block = copy_block
        self._root = Block(-1)
        # In eviction order, in which a block always precedes its parent.
        self._unreferenced = OrderedDict.fromkeys(Block(index) for index in range(block_count))

    def allocate_blocks(self, prefix: Sequence[int], token_count: int) -> tuple[list[Block], int] | None:
        """Return blocks for `token_count` tokens, and how many leading tokens of `prefix` they already hold.

        Full blocks are shared, and a partly matching one is copied. Returns None if too few blocks are free.
        """
        blocks: list[Block] = []
        parent = self._root
        while True:
            start = len(blocks) * BLOCK_SIZE
            expected = prefix[start : start + BLOCK_SIZE]
            matches = [(_count_common_prefix(child.token_ids, expected), child) for child in parent.children]
            match_length, closest = max(matches, key=lambda match: match[0], default=(0, parent))
            if match_length < BLOCK_SIZE:
                break
            blocks.append(parent := closest)
        missing_count = -(-token_count // BLOCK_SIZE) - len(blocks)
        if missing_count > len(self._unreferenced) - sum(block in self._unreferenced for block in blocks):
            return None
        for block in blocks:
            self._unreferenced.pop(block, None)
            block.reference_count += 1
        new_blocks = [parent := self._evict_block(parent) for _ in range(missing_count)]
        if match_length:
            self._copy_block(closest.index, new_blocks[0].index)  # Eviction has not overwritten its memory.
            new_blocks[0].token_ids = list(expected[:match_length])
        return blocks + new_blocks, start + match_length

    def release_blocks(self, blocks: list[Block]) -> None:
        for block in reversed(blocks):
            block.reference_count -= 1
            if not block.reference_count:
                self._unreferenced[block] = None
        for block in blocks:
            if not block.token_ids:  # Reusing these first preserves the cached prefixes.
                self._unreferenced.move_to_end(block, last=False)

    def _evict_block(self, new_parent: Block) -> Block:
        """Return the least recently used block as an empty child of `new_parent`."""
        evicted, _ = self._unreferenced.popitem(last=False)
        if evicted.parent:
            evicted.parent.children.remove(evicted)
        block = Block(evicted.index, parent=new_parent, reference_count=1)
        new_parent.children.append(block)
        return block


def record_tokens(blocks: list[Block], start: int, token_ids: Sequence[int]) -> None:
    """Mark the keys and values of `token_ids`, from position `start` on, as stored in `blocks`."""
    for position, token_id in enumerate(token_ids, start):
        blocks[position // BLOCK_SIZE].token_ids.append(token_id)


def _count_common_prefix(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
