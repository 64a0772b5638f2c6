"""What the notebooks stand on: parameters, shared runs, outputs, and running them headlessly."""
