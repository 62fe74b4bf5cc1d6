"""The method of Auclair, Peyrard and Sabbadin."""
