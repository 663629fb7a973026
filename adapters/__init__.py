"""Postgres, the job queue, HTTP and SMTP, and the steps that move events through them."""
