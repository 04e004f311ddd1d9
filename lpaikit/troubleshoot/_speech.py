"""Tell a person's words from a program's, and a complaint from a question or good news."""

import re

from lpaikit.troubleshoot._lines import LONGEST, STAMP

_SHORT_PASTE, _OPENING = 300, 5  # lines; in a longer paste only the opening can be a person's
_FRAME = re.compile(r'\s*(?:raise |[#$]|File "|at \S+\(|Traceback|-{5})')
_LOG_LIKE = re.compile(
    r"\S: .{0,200}\S: |\w\.\w{1,4}:\d|\w(?:Error|Exception)\b|\(core dumped\)|: \d{4,5}\s*$|<[EWI]>"
    r"|^(?=\S+: ).*(?i:err|fail|denied|refused|cannot|unable|not found)"
)
_PROGRESS = re.compile(r"\s*(?:[A-Z][a-z]+ing|Finished)\b(?!.*[.?:]\s*$)|.*\.\.\.\s*$")
_PERSONAL = re.compile(
    r"\b(?:i|im|my|we|our|me|why|how|whats?|works?|but it)\b(?!/)|\?(?:\s|$)", re.I
)
_ASKING = re.compile(r"\s(?:my|why|how do)\s|\bI (?:get|got|see|have|tried)\b|\w\?\s*$")
_LINKING = re.compile(
    r"\b(?:the|an?|it|this|is|and|but|when|after|since|with|on|only|then|from|than)\b", re.I
)
# That a trouble is over. Other good news, such as "no errors", often only sets the scene for one.
_RELIEF = re.compile(
    r"\b(?:\w+ (?:is|are|was|has|have) (?:now |been )?(?:gone|fixed|solved|resolved|working)"
    r"|no longer (?:crash|fail|hang|leak)\w*|\w+ went away|solved|fixed it|did the trick"
    r"|(?:works?|working|runs?|running) (?:now|nicely|great|perfectly|smoothly|beautifully)"
    r"|now (?:works|runs|loads|passes)|^thank\w*|good news|great news|happy|pleased|matches"
    r"|(?:within|under|inside) (?:\w+ ){0,3}(?:budget|deadline|target))\b"
)
_GOOD_NEWS = re.compile(
    rf"{_RELIEF.pattern}"
    r"|\b(?:(?:ran|runs?|went|work\w*|is|are|looks?|all) (?:fine|ok|well|good|great|correct|right)"
    r"|(?:0|no|without|zero) (?:any |an? |more )?(?:(?:missed|dropped|late) \w+"
    r"|(?:error|failure|problem|issue|crash|trouble|complaint|leak|glitch|dropout|hang)e?s?)"
    r"|succe(?:ss|ed)\w*|(?<!\bi )(?<!\bwe )passed|done|thank\w*|as expected"
    r"|(?:outputs?|results?) match\w*|nothing (?:is )?(?:wrong|fail\w*))\b"
)
_RESERVATION = re.compile(r"\b(?:but|yet|however|though|although|except|while|whereas|still)\b|\?")
_STEP_TAKEN = re.compile(
    r"\b(?:ran|built|(?:push|load|compil|sign|creat|(?:fin|initi)ali[sz]|execut|fre|install|copi|finish)ed)\b"
    r"|^\W*(?:\d+ \w+)?\W*$"
)
_BAD_NEWS = re.compile(
    r"n't|\b(?:only|until|unless|not?|never|nothing|(?:ca|wo|do|does|is|did)nt|cannot|unable|too"
    r"|err\w*|fail\w*|fault\w*|refus\w*|reject\w*|denied|unsupported|miss\w*|broke\w*|breaks"
    r"|crash\w*|seg[fvm]\w*|abort\w*|die[sd]|blows|hang\w*|stuck|stall(?:s|ed)|freez\w*|timeout"
    r"|wrong|bad|worse|poor|in(?:correct|accurate|valid)|garbage|junk|stale|zeros?|empty"
    r"|scrambled|garbled|distorted|silent|silence|stutter\w*|glitch\w*|crackl\w*"
    r"|slow\w*|lag\w*|late|overruns?|drops|dropp\w*|drain\w*|leak\w*|grow\w*|creeps|keeps)\b"
)
_CLAUSE_END = re.compile(r"[,;.!]\s|\b(?:but|yet|then|when|if|after|and(?! the\b))\b")


def spoken(lines: list[str]) -> list[int]:
    """Which lines a person wrote. A single line is taken as words unless it is plainly a log's."""
    opening = lines if len(lines) <= _SHORT_PASTE else lines[:_OPENING]
    filled = {at: line[:LONGEST] for at, line in enumerate(opening) if line.strip()}
    alone = len(filled) == 1 and opening is lines
    plain = {
        at: text
        for at, text in filled.items()
        if not _FRAME.match(text) and len(lines[at]) <= 2 * LONGEST
        if not STAMP.match(text) or (at == 0 and _ASKING.search(text))
    }
    bare = [at for at, text in plain.items() if not _LOG_LIKE.search(text)]
    sentences = [
        at
        for at, text in plain.items()
        if _PERSONAL.search(text)
        or len(_LINKING.findall(text)) >= 3 + (at not in bare) + _is_progress(text) * 9
        or (at == 0 and at in bare and _is_heading(lines))
    ]
    only_words = len(bare) == len(filled) <= 8 and (sentences or alone)
    return bare if only_words else sentences


def complains(words: str) -> bool:
    """Whether someone tells of something that went wrong."""
    return bool(_BAD_NEWS.search(_GOOD_NEWS.sub("", words.lower())))


def sounds_pleased(words: str) -> bool:
    """Whether someone says that all works now, and adds no reservation or question."""
    return bool(_RELIEF.search(words.lower())) and not _RESERVATION.search(words.lower())


def all_is_well(words: str) -> bool:
    """Whether someone reports success and the steps that led to it, and nothing else."""
    clauses = _CLAUSE_END.split(words.lower())
    calm = all(_GOOD_NEWS.search(clause) or _STEP_TAKEN.search(clause) for clause in clauses)
    cheerful = bool(_GOOD_NEWS.search(words.lower())) or len(clauses) > 2
    return calm and cheerful and not complains(words)


def _is_heading(lines: list[str]) -> bool:
    """Whether the first line is a remark on the log below it."""
    set_apart = len(lines) > 2 and not lines[1].strip()
    grumbles = complains(lines[0]) and (_LINKING.search(lines[0]) or "n't" in lines[0])
    return bool(set_apart or grumbles) and not _is_progress(lines[0])


def _is_progress(line: str) -> bool:
    """Whether a line is a program's calm account of a step, such as "Executing Graphs"."""
    return bool(_PROGRESS.match(line)) and not complains(line)
