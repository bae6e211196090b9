NAME = "found by name"
