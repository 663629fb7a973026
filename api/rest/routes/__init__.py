"""Each module here exports `handlers`, and may export `lifespan(app)`, which runs with the runtime open."""
