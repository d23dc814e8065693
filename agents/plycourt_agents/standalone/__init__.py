"""The main programs of the one-file hand-ins that `plycourt standalone` writes.

That command cuts their code from this package, the textbook searches, the built-in evaluators and
the games. So what it reaches may import only the standard library and each other, always by `from
module import name`, and no two of those modules may define the same name. An import contract in
`pyproject.toml` keeps libraries and the rest of Plycourt out of them.
"""
