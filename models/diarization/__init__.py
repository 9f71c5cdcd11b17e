"""Who speaks when, whoever they are."""
