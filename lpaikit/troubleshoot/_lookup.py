"""Answer with one entry that the reader has named."""

import difflib

from lpaikit.errors import InputError
from lpaikit.knowledge import Knowledge, Rule, Topic
from lpaikit.troubleshoot._answer import Answer, Cause, Confidence
from lpaikit.troubleshoot._codes import Codes
from lpaikit.troubleshoot._settings import settings
from lpaikit.troubleshoot._weighing import tell_apart


def look_up(known: Knowledge, wanted: str) -> Answer:
    if codes := Codes(known).decode(wanted):
        rules = dict.fromkeys(rule for code in codes for rule in code.rules)
        causes = [Cause(known.rules[rule], "possible") for rule in rules][:3]
        return Answer(tell_apart(causes), codes=tuple(codes))
    entries: dict[str, Rule | Topic] = {}
    for topic in [*settings(known).values(), *reversed(known.topics.values())]:
        entries |= dict.fromkeys((topic.id, topic.id.partition(":")[2], topic.title), topic)
    entries = {key.lower(): entry for key, entry in (entries | known.rules).items() if key}
    entry = entries.get(wanted.lower())
    if isinstance(entry, Rule):
        return about_rule(known, entry, "")
    if entry:
        return about_topic(known, entry)
    close = difflib.get_close_matches(wanted[:100].lower(), entries, n=1, cutoff=0.7)
    advice = f"did you mean {entries[close[0]].id}?" if close else "try 'lpaikit ask'"
    raise InputError(f"{wanted[:100]!r} is no rule, topic or error that the kit knows; {advice}")


def about_rule(known: Knowledge, rule: Rule, confidence: Confidence) -> Answer:
    topics = tuple(known.topics[name] for name in rule.see[:3])
    return Answer((Cause(rule, confidence, tell_apart=rule.tell_apart),), topics)


def about_topic(known: Knowledge, topic: Topic) -> Answer:
    if topic.id not in known.topics:
        return Answer(settings=(topic,))
    see = (known.topics[other] for other in topic.see[:2])
    return Answer(topics=(topic, *see), topics_first=True)
