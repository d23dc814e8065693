from plycourt_server.runs.tuning import TuningSchedule

__all__ = ["TuningSchedule"]
