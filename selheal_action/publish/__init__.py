"""Branches, pull requests, the dashboard issue and Actions outputs."""
