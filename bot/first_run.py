"""`make run`: the bot if Slack is set up, and otherwise the bundled example."""

from bot import example
from bot.cli import main
from bot.settings import mentions_slack

HOW_TO_CONNECT = """
That was the bundled example. For a file of your own:
  .venv/bin/threadsheet analyze FILE -q "your question"
To connect Slack: create an app from manifest.yml at https://api.slack.com/apps, copy .env.example
to .env, fill in SLACK_BOT_TOKEN and SLACK_APP_TOKEN, and run `make run` again."""

if __name__ == "__main__":
    if mentions_slack():
        main(["serve"])
    else:
        try:
            main(["analyze", str(example.FILE), "-q", example.QUESTION, "--yes"])
        finally:
            print(HOW_TO_CONNECT)
