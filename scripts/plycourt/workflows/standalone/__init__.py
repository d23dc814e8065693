"""The job of `standalone`: an assignment as one file, cut from Plycourt's own source code.

`sources` splits a module into definitions, and `reach` picks those that are needed. `team` adds the
user's evaluators, `programs` puts the parts in order, and `writing` saves the result.
"""
