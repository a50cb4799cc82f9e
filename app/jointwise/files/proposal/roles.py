"""Each column's role, and why. The first reason that applies to a column holds."""

from collections.abc import Sequence
from difflib import get_close_matches

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, text_key
from jointwise.contract.inspection import Role
from jointwise.contract.limits import MAX_INPUTS, MAX_OUTPUTS
from jointwise.contract.process import FAILED_COLUMN
from jointwise.files.proposal import bystanders, replicates, results
from jointwise.files.proposal.profiles import Profile

OTHER_RESULT = "It looks like another result, which is not known before the joint is made."
_MOST: dict[Role, int] = {"input": MAX_INPUTS, "output": MAX_OUTPUTS}
Roles = dict[Profile, tuple[Role, str]]


def assign_roles(profiles: list[Profile], outputs: Sequence[str], inputs: Sequence[str]) -> Roles:
    roles: Roles = {
        own: ("failed" if text_key(own.header) == FAILED_COLUMN else "unused", reason)
        for own, reason in bystanders.unreadable(profiles).items()
    }
    _choose(roles, profiles, "output", outputs)
    _choose(roles, profiles, "input", inputs)
    if group := next((own for own in profiles if own not in roles and replicates.names_groups(own)), None):
        roles[group] = "group", "Rows that share it are alike, so they stay together in cross-validation."
    for own in profiles:
        if own not in roles and (reason := bystanders.by_itself(own)):
            roles[own] = "unused", reason
    # Of two columns only, one is the other's result however simply it follows.
    if len(undecided := [own for own in profiles if own not in roles]) > 2:
        roles |= {own: ("unused", reason) for own, reason in bystanders.derived(undecided).items()}
    candidates = [own for own in profiles if own not in roles or roles[own][0] in _MOST]
    likely = results.likely_results(candidates, {own: roles[own][0] for own in candidates if own in roles})
    for own in candidates:
        roles.setdefault(own, _role(own, likely.get(own), bool(outputs), bool(inputs)))
    for role, most in _MOST.items():
        beyond = [own for own in roles if roles[own][0] == role][most:]
        roles |= dict.fromkeys(beyond, ("unused", f"A process has {most} {role}s at most."))
    return roles


def _role(own: Profile, why_a_result: str | None, outputs_chosen: bool, inputs_chosen: bool) -> tuple[Role, str]:
    if why_a_result and not outputs_chosen:
        return ("output", why_a_result) if own.distinct > 1 else ("unused", "It is a result that never varies.")
    if inputs_chosen:
        return "unused", "It is not among the chosen columns."
    if why_a_result:
        return "unused", OTHER_RESULT
    if 2 * own.known.sum() < len(own.values):
        return "unused", "Most rows have no value, and a row without an input teaches nothing."
    if own.distinct == 1:
        return "input", "It is constant. As an input, it keeps the model from vouching for another value."
    return "input", "It is set in steps." if own.stepped else "It does not look like a result."


def _choose(roles: Roles, profiles: list[Profile], role: Role, names: Sequence[str]) -> None:
    for own in (_named(name, profiles) for name in names):
        if roles.setdefault(own, (role, f"It was chosen as an {role}."))[0] != role:
            raise InvalidInput(f"'{own.header[:MAX_TEXT]}' cannot be an {role}. {roles[own][1]}")


def _named(wanted: str, profiles: list[Profile]) -> Profile:
    for texts in ([own.header for own in profiles], [own.name for own in profiles]):
        if text_key(wanted) in (keys := list(map(text_key, texts))):
            return profiles[keys.index(text_key(wanted))]
    titles = [own.header[:MAX_TEXT] for own in profiles if own.header]
    close = get_close_matches(wanted, titles, n=1)
    hint = f"Is it '{close[0]}'?" if close else f"It has: {', '.join(titles)[:1000]}."
    raise InvalidInput(f"The table has no column '{wanted}'. {hint}")
