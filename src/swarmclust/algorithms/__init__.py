"""One method or family a file. `registry` lists them."""
