"""Files and frames become one validated, immutable Survey of arrays."""
