"""Files and directories, loaded as documents with source locations."""
