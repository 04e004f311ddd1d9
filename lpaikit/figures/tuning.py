"""Pictures for the lessons on cores, the frame budget and votes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from matplotlib.figure import Figure

from lpaikit import perf
from lpaikit.figures._style import BLUE, GREEN, GREY, INK, ORANGE, RED, box, picture


@picture(3.3)
def sharing(figure: Figure, cases: Mapping[str, Sequence[perf.Client]]) -> str:
    """A timeline of both cores for each case. The last client's jobs are numbered."""
    words = []
    rows = figure.subplots(len(cases), squeeze=False, sharex=True)[:, 0]
    for axes, (title, clients) in zip(rows, cases.items(), strict=True):
        jobs = perf.schedule(clients, 40)
        ours = [job for job in jobs if job.client == clients[-1].name]
        for job in jobs:
            text, colour = job.client, ORANGE
            if job in ours:
                text = f"{ours.index(job) + 1}{' late' * job.missed}"
                colour = RED if job.missed else BLUE
            box(axes, job.start_ms, job.core - 0.35, job.end_ms - job.start_ms, 0.7, text, colour)
        for frame, job in enumerate(ours, 1):
            axes.axvline(job.deadline_ms, color=GREY, linestyle=":")
            axes.text(job.deadline_ms - 0.2, -0.5, f"{frame} due", ha="right", fontsize=9)
        axes.set(title=title, xlim=(0, 40.2), ylim=(1.5, -0.9))
        axes.set_yticks((0, 1), ("core 0", "core 1"))
        words.append(f"{title}: {sum(job.missed for job in ours)} of {len(ours)} frames are late.")
    rows[-1].set_xlabel("Time (ms); run times are illustrative")
    return " ".join(words)


@picture(2.4)
def frame(figure: Figure, before_ms: float, after_ms: float, *settings: perf.PerfCfg) -> str:
    """The keyword spotter's three stages against the end of the frame, for each setting."""
    axes, words = figure.add_subplot(), []
    for row, setting in enumerate(settings):
        vote, start = perf.vote(perf.KEYWORD_SPOTTER, setting), 0.0
        for text, length, colour in (
            ("features", before_ms, GREY),
            (f"inference\n{vote.clock_mhz} MHz", vote.latency_ms, BLUE),
            ("the rest", after_ms, GREY),
        ):
            box(axes, start, row - 0.35, length, 0.7, text, colour)
            start += length
        words.append(f"With ftrt_ratio {setting.ftrt_ratio} a frame's work takes {start:g} ms.")
    end = perf.frame_budget(settings[0].fps).frame_ms
    axes.axvline(end, color=INK, linestyle="--")
    axes.text(end + 0.15, -0.55, "the next hop arrives", fontsize=9)
    axes.set_yticks(range(len(settings)), [f"ftrt_ratio {s.ftrt_ratio}" for s in settings])
    axes.set(xlabel=f"Time (ms); {perf.ILLUSTRATIVE.label}", ylim=(len(settings) - 0.5, -0.8))
    return " ".join(words)


@picture(2.9)
def staircase(figure: Figure, cases: Mapping[str, perf.EnpuPerfCfg]) -> str:
    """The demand and the clock that it gets, as ``frame_rate`` rises, for each case."""
    rates, words = range(1, 301), []
    panels = figure.subplots(1, len(cases), squeeze=False, sharey=True)[0]
    for axes, (title, case) in zip(panels, cases.items(), strict=True):
        votes = [perf.vote(perf.KEYWORD_SPOTTER, enpu=replace(case, frame_rate=r)) for r in rates]
        axes.step(rates, [v.clock_mhz for v in votes], color=GREEN, linewidth=2, label="clock")
        axes.plot(rates, [v.demand_mhz for v in votes], color=BLUE, linestyle="--", label="demand")
        axes.set(title=title, xlabel="frame_rate", ylim=(0, 420))
        words.append(f"{title}: level {votes[0].level} to level {votes[-1].level}.")
    levels = perf.ILLUSTRATIVE.clock_levels_mhz
    panels[0].set_yticks(levels, [f"level {level}: {mhz}" for level, mhz in enumerate(levels)])
    panels[0].set_ylabel("MHz (illustrative)")
    panels[0].legend(loc="upper left")
    return "As frame_rate goes from 1 to 300, the clock rises in steps. " + " ".join(words)
