"""The experiments of Auclair, Peyrard and Sabbadin (2017, 2018), on generated webs."""
