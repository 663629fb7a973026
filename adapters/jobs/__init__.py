"""The worker process: it runs the match, deliver and housekeeping jobs when they are due."""
