"""Runs Backhaul's tests with lit, once for each device."""
