import ctypes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lpaikit.alignment import Requirement, align_up, allocate, check, layout

values = st.integers(0, 2**70)
alignments = st.integers(1, 4096)
requirements = st.builds(Requirement, alignments, alignments)


@given(values, alignments)
def test_align_up_gives_the_least_multiple_not_below(value, alignment):
    rounded = align_up(value, alignment)
    assert rounded % alignment == 0
    assert value <= rounded < value + alignment
    assert align_up(rounded, alignment) == rounded


@given(values, values, requirements)
def test_address_and_size_are_judged_apart(address, size, requirement):
    faults = bool(address % requirement.start) + bool(size % requirement.size)
    assert [f.id for f in check(address, size, requirement)] == ["misaligned_buffer"] * faults


def test_a_finding_gives_the_values_and_the_fix():
    start, size = check(0x1004, 40, Requirement(64, 32), "features")
    assert start.message == "features starts at 0x1004, 4 bytes past a multiple of 64"
    assert (start.fix, size.fix) == ("start it at 0x1040", "allocate 64 bytes")


@given(st.lists(st.integers(0, 10_000), max_size=6), requirements, values)
def test_a_layout_is_aligned_disjoint_and_accounts_for_every_byte(sizes, requirement, base):
    plan = layout({f"b{i}": size for i, size in enumerate(sizes)}, requirement, base)
    end = base
    for slot in plan.slots:
        assert not check(slot.address, slot.size + slot.tail, requirement)
        assert slot.address - end == slot.gap < requirement.start
        end = slot.end
    assert plan.total == sum(sizes) + plan.padding == end - base


@given(st.integers(1, 5000), requirements)
def test_allocated_memory_really_is_aligned(size, requirement):
    block = allocate(size, requirement)
    address = ctypes.addressof(ctypes.c_char.from_buffer(block.data))
    assert address == block.address
    assert len(block.data) >= size
    assert not check(address, len(block.data), requirement)


@pytest.mark.parametrize("alignment", [0, -8, True, 8.0, "8", None])
def test_a_bad_alignment_is_named(alignment):
    with pytest.raises(ValueError, match=f"alignment is {alignment!r}.*1 or more"):
        align_up(10, alignment)
