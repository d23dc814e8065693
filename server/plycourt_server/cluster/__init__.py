"""The venue that is a Dask cluster. Only this package imports `distributed`."""
