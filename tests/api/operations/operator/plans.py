def pages_read(db, query, parameters):
    """Pages, as a plan's row counts leave out the index entries that a scan passes over."""
    with db.transaction(force_rollback=True):
        (report,) = db.execute(b"explain (analyze, buffers, format json)\n" + query, parameters).fetchone()[0]
    return report["Plan"]["Shared Hit Blocks"] + report["Plan"]["Shared Read Blocks"]
