"""Runs the servers, drives them with weir-load and reports what each one spent."""
