"""What the bot asks of Slack, and why. manifest.yml is held to this by a test."""

SCOPES = {
    "app_mentions:read": "hear mentions",
    "channels:history": "hear and re-read replies in public channels",
    "groups:history": "hear and re-read replies in private channels",
    "im:history": "hear and re-read direct messages",
    "chat:write": "post and edit messages",
    "files:read": "download spreadsheets, and learn when one is deleted",
    "files:write": "upload charts and reports",
}
