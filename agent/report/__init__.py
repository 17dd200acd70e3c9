"""From finished tasks to checked prose, and the files that the user takes away."""

from agent.report.briefing import describe_results
from agent.report.changes import describe_changes
from agent.report.describe import describe_check, describe_rows, describe_status, describe_usage
from agent.report.files import ReportFiles, write_report
from agent.report.story import Story
from agent.report.telling import plain_story, tell_story

__all__ = [
    "ReportFiles",
    "Story",
    "describe_changes",
    "describe_check",
    "describe_results",
    "describe_rows",
    "describe_status",
    "describe_usage",
    "plain_story",
    "tell_story",
    "write_report",
]
