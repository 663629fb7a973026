"""How long the match and deliver jobs outlast their work, so that a busy worker queues no new jobs."""

LINGER_SECONDS = 30
