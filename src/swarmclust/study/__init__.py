"""Many runs: planned, spread over workers and stored."""
