"""From a MODEL name to its files, and from those to a model."""
