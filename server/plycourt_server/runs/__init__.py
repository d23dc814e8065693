"""The kinds of run, each in one module with its plan, its schedule and its report."""
