"""Pure functions from tables to tables. docs/analyses.md defines each."""
