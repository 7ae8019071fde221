"""Example data and temporary paths that tutorials import."""
