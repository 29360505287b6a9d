"""What is built on training: sweeps, frontiers, reports, checks, exports and videos."""
