"""The baseline: full tables, with parents chosen by mutual information tests (MIT)."""
