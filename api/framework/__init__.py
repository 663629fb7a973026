"""What an application writes against: functions, projections, helpers, mounting and test tools."""
