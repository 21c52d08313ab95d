"""One module for each thing that a model can be asked to do."""
