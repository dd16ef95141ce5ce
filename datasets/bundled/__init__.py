"""The bundled data sets and their cards."""
