from plycourt_server.tournament.schedule import schedule_for

__all__ = ["schedule_for"]
