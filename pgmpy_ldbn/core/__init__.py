"""The fitted model as arrays: the gate, context, detection, draws and their kernels."""
