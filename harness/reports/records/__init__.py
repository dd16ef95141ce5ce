"""Records: compact, publishable copies of runs, and the manifest that holds their checksums."""
