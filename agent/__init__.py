"""The analysis. It knows neither Slack nor SQLite."""
