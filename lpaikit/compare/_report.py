"""What a comparison gives. Needs none of the extra."""

from dataclasses import dataclass

from lpaikit.findings import Finding


@dataclass(frozen=True)
class Difference:
    """The error of one output, over all the frames that both sides have.

    ``worst`` is the largest error, in ``Result_<worst_frame>``, and ``bias`` the mean error with
    its sign. ``snr_db`` is None when the error or the signal is zero. All are None when the files
    do not hold the expected floats. ``cause`` is the id of the output's error or warning, if any.
    """

    name: str
    frames: int
    worst: float | None = None
    worst_frame: int | None = None
    bias: float | None = None
    snr_db: float | None = None
    cause: str | None = None


@dataclass(frozen=True)
class Report:
    """The findings, with the likeliest cause first, and the error of each output."""

    findings: tuple[Finding, ...]
    outputs: tuple[Difference, ...]
