"""The gate, its CPDs and the network built from them."""
