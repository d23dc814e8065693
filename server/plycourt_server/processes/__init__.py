"""Agents as processes: launching, metering and killing them."""
