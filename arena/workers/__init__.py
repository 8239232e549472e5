"""Where legs are played: the tasks, worker processes on this machine, and a Dask cluster."""
