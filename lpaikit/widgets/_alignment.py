"""One buffer on a byte ruler, as it is and as it should be."""

import math
from functools import partial
from typing import Any

from lpaikit import perf
from lpaikit.alignment import Requirement, align_up, check, layout
from lpaikit.widgets._explorer import Explorer, Values, View, edited, field, slider
from lpaikit.widgets._picture import BLUE, ORANGE, RED, Picture

_MOST_TICKS = 64


def alignment() -> Any:
    """A buffer's address and size against both requirements, and the padding that mends it."""
    team = perf.team_profile()
    reach = max(256, 4 * team.start_alignment, 4 * team.size_alignment)
    settings = {
        "address": slider("Address", team.start_alignment + 8, 0, reach),
        "size": slider("Size (bytes)", 40, 1, reach),
        "start_alignment": field("startAddrAlignment", team.start_alignment, most=65_536),
        "size_alignment": field("sizeAlignment", team.size_alignment, most=65_536),
    }
    return Explorer(partial(_draw, team), settings)


def _draw(team: perf.Profile, now: Values) -> View:
    profile = edited(team, start_alignment=now.start_alignment, size_alignment=now.size_alignment)
    need = Requirement(profile.start_alignment, profile.size_alignment)
    (slot,) = layout({"buffer": now.size}, need, base=now.address).slots
    findings = check(now.address, now.size, need)
    span = align_up(max(slot.end, 256), need.start)
    scale = 100 / span
    picture = Picture()

    def ticks(first: int, last: int, step: int, top: int) -> None:
        if (last - first) // step <= _MOST_TICKS:
            for byte in range(first, last + 1, step):
                picture.upright(byte * scale, top, top + 7, faint=True)

    def buffer(address: int, colour: str) -> None:
        picture.y += 8
        picture.level(0, 100, 22)
        ticks(0, span, need.start, 22)
        ticks(address, address + slot.size + slot.tail, need.size, -7)
        picture.bar(address * scale, (address + slot.size) * scale, colour, f"{slot.size} B")
        for byte in range(0, span + 1, need.start * math.ceil(span / need.start / 4)):
            picture.label(byte * scale, str(byte), 43)

    start, size = ("✗" if padding else "✓" for padding in (slot.gap, slot.tail))
    picture.caption(f"Yours: address {now.address} {start}, size {now.size} {size}", "head")
    buffer(now.address, RED if findings else BLUE)
    picture.y += 54
    picture.caption(f"Aligned: address {slot.address}, size {slot.size + slot.tail}", "head")
    buffer(slot.address, BLUE)
    for first, length in ((now.address, slot.gap), (slot.end - slot.tail, slot.tail)):
        if length:
            picture.bar(first * scale, (first + length) * scale, ORANGE, fill="stripes")
    picture.y += 52
    picture.caption(f"Stripes: {slot.gap} bytes skipped, {slot.tail} added.")
    picture.caption(f"Ticks below: may start here (every {need.start}).")
    picture.caption(f"Ticks above: may end here (every {need.size}).")
    picture.caption(f"Requirements: {profile.label}.", "source")

    verdict = "meets both requirements, and needs no padding"
    if findings:
        mends = [f"move to {slot.address} ({slot.address:#x})"] * bool(slot.gap)
        mends += [f"grow to {slot.size + slot.tail} bytes"] * bool(slot.tail)
        verdict = f"must {' and '.join(mends)}, for {slot.gap + slot.tail} B of padding"
    sentence = f"A {now.size}-byte buffer at {now.address} ({now.address:#x}) {verdict}."
    return View(picture, sentence, findings)
