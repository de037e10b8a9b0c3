"""`--explain`: a module for each question. Each gives its answer as plain data, and draws that same data."""
