"""The names that a strategy file may give to the three functions that a search calls.

Each function has a role, which is its usual name: `evaluate`, `move_gen` or `deep_enough`. Students
also copy the names from their books, in which these are STATIC or EVAL, MOVEGEN, and DEEP-ENOUGH,
IS-CUTOFF or CUTOFF-TEST. Case and the underscores between words do not matter.
"""

OPTIONAL_ROLES = ("move_gen", "deep_enough")

# These are in lower case and have no underscores.
ACCEPTED_NAMES = {
    "evaluate": ("evaluate", "static", "eval"),
    "move_gen": ("movegen",),
    "deep_enough": ("deepenough", "iscutoff", "cutofftest"),
}
# A function with one of these names may be meant for the role, or may be a helper.
DOUBTFUL_NAMES = {
    "evaluate": ("evaluation", "staticeval", "staticevaluation"),
    "move_gen": ("genmoves", "generatemoves", "movegenerator"),
    "deep_enough": (),
}

MIN_LIKENESS = 0.75  # by difflib's ratio, which is 0.78 for deep_enuf and deep_enough


def role_of(name: str) -> str | None:
    """The role that a function of this name has, such as "move_gen" for MoveGen, or None."""
    if name.startswith("_"):  # Python's mark of a private helper
        return None
    for role, accepted in ACCEPTED_NAMES.items():
        if _letters_of(name) in accepted:
            return role
    return None


def resembles(name: str, role: str) -> bool:
    """Whether a function of this name may have been meant for the role, as move_gne is."""
    from difflib import get_close_matches  # here, so that bots start sooner

    known = [*ACCEPTED_NAMES[role], *DOUBTFUL_NAMES[role]]
    return bool(get_close_matches(_letters_of(name), known, cutoff=MIN_LIKENESS))


def _letters_of(name: str) -> str:
    return name.replace("_", "").lower()
