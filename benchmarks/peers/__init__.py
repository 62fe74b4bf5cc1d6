"""pgmpy-ldbn beside the classical learners: accuracy, speed and memory."""
