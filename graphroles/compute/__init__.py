"""Blocks of work on threads or Dask, compiled kernels, and progress."""
