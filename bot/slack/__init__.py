"""The Slack front: payloads into the inbox, events out to threads. It knows nothing about analyses."""
