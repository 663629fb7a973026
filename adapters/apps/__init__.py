"""Loads an application's App into a worker, joining its functions and its projections."""
