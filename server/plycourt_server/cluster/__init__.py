"""Playing a run's games on a Dask cluster. Only this package imports `distributed`.

`executor` runs in the user's command, and sends batches of games through `scheduler`. On each
worker, `worker` plays them with an ordinary referee.
"""
