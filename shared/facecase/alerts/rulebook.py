"""The rules in force: this host's from its config file, and those made on the page, which Redis keeps for all hosts."""

import contextlib

import msgspec
from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.errors import ConfigError, Refused
from facecase.names import clean_name, printable
from facecase.settings import Settings
from facecase.settings.added import added_cameras
from facecase.settings.rules import MOST_RULES, Rule, listed
from facecase.store import keys
from facecase.store.store import Pipe
from facecase.visits.records import cameras


def rules_in_force(base: CaseBase, settings: Settings) -> list[Rule]:
    """Where both have a rule of one name, the config file's wins."""
    own = {rule.name for rule in settings.rules}
    return [*settings.rules, *(rule for rule in saved_rules(base) if rule.name not in own)]


def find_rule(base: CaseBase, settings: Settings, name: str) -> Rule:
    for rule in rules_in_force(base, settings):
        if rule.name == clean_name(name):
            return rule
    raise Refused(f"no rule is named {printable(name, 64)}: `facecase rules` lists them")


def saved_rules(base: CaseBase) -> list[Rule]:
    """Those made on the page, by name. Their `people` are ids, and follow a merge."""
    rules = sorted(filter(None, (base.parse(raw, Rule) for raw in base.ask("HVALS", keys.RULES))), key=lambda r: r.name)
    heirs = base.fields(keys.GONE, {who for rule in rules for who in listed(rule.people)})
    return [
        replace(rule, people=tuple(heirs.get(who, b"").decode() or who for who in listed(rule.people)))
        for rule in rules
    ]


def save_rule(base: CaseBase, settings: Settings, rule: Rule) -> None:
    """Adds or replaces a rule. People are stored as ids, so that renaming keeps them and forgetting leaves no name."""
    _check_editable(settings, rule.name)
    forgotten = base.forgotten(listed(rule.people))  # they stay, or a rule for one person would become one for all
    ids = (who if who in forgotten else base.find(who).person_id for who in listed(rule.people))
    stored = msgspec.json.encode(replace(rule, people=tuple(dict.fromkeys(ids))))

    def work(pipe: Pipe) -> None:
        if len({*base.texts("HKEYS", keys.RULES), rule.name}) > MOST_RULES:
            raise Refused(f"there can be at most {MOST_RULES} rules")
        pipe.hset(keys.RULES, rule.name, stored)

    base.transact(work, keys.RULES)


def remove_rule(base: CaseBase, settings: Settings, name: str) -> None:
    """Its alerts stay."""
    rule = find_rule(base, settings, name)
    _check_editable(settings, rule.name)
    base.ask("HDEL", keys.RULES, rule.name)


def doubts(base: CaseBase, settings: Settings, rule: Rule) -> list[str]:
    """A line for each kind of name in a rule that stands for nothing yet, and so may be misspelt."""
    watched = {*settings.cameras, *cameras(base)}
    with contextlib.suppress(ConfigError):  # capture reports a damaged file
        watched.update(added_cameras(settings))
    lines = [f"there is no camera named {name}" for name in listed(rule.cameras) if name not in watched]
    lines += [f"nobody is in the group {name}" for name in listed(rule.groups) if not base.people(limit=1, group=name)]
    people = listed(rule.people)
    if missing := [number for number, who in enumerate(people, 1) if not (base.named(who) or base.lookup(who))]:
        # By number: a name here would reach the log, where forgetting cannot follow.
        lines.append(f"nobody enrolled matches entry {', '.join(map(str, missing[:10]))} of its people")
    return [printable(line) for line in lines]


def _check_editable(settings: Settings, name: str) -> None:
    if any(rule.name == name for rule in settings.rules):
        raise Refused(f"the rule {name} comes from the config file: change it there")
