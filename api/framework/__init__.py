"""What an application writes against: functions, projections, helpers, a client and test tools."""
