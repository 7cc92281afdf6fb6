"""The layer classes, one module for each family."""
