"""The front between the stand-in and a real store, with the test in the workflow's place."""

from bot.inbox import Inbox
from bot.settings import Settings
from bot.slack.front import SlackFront
from storage.messages import Address, Card, Edit, Part, Post, Say, Share
from storage.records import Event
from storage.store import Store
from tests.standins.slack import CHANNEL, TEAM, USER


def settings_for(slack, **changes):
    return Settings(_env_file=None, **(slack.env | changes))


def card(text, **fields):
    return Card(parts=[Part(text=text)], **fields)


class Bench:
    def __init__(self, slack, folder):
        self.slack = slack
        self.store = Store(folder / "data")
        self.inbox = Inbox(self.store)
        self.front = None

    def settings(self, **changes):
        return settings_for(self.slack, **changes)

    def start(self, **settings):
        self.front = SlackFront(self.settings(**settings), self.store, self.inbox)
        self.front.start()
        return self

    def deliver_only(self, **settings):
        """Without the socket, whose client takes half a second to connect."""
        self.front = SlackFront(self.settings(**settings), self.store, self.inbox)
        self.front._delivery.start()

    def stop(self):
        if self.front:
            self.front.stop()

    def address(self, thread):
        return Address(front="slack", team=TEAM, channel=thread.channel, ts=thread.root)

    def thread(self, text="Sales by region?", channel=CHANNEL):
        """One that is already known."""
        thread = self.slack.mention(text, channel=channel, lost=True)
        self.inbox.post(self.address(thread), Post(id=thread.ts, user=USER, text=text, addressed=True))
        return thread

    def row(self, thread):
        return self.store.threads.last(team=TEAM, channel=thread.channel, ts=thread.root)

    def heard(self, thread):
        self.slack.wait_acked()
        row = self.row(thread)
        return [item.message for item in self.store.inbox.find(thread_id=row.id)] if row else []

    def emit(self, thread, body, slot=None):
        event = Event(thread_id=self.row(thread).id, slot=slot, kind=body.kind, body=body, delivery="pending")
        return self.store.events.add(event)

    def say(self, thread, text, slot=None, **fields):
        return self.emit(thread, Say(card=card(text, **fields)), slot)

    def edit(self, thread, text, slot, **fields):
        return self.emit(thread, Edit(card=card(text, **fields)), slot)

    def share(self, thread, files):
        for name, content in files.items():
            path = self.store.thread_folder(self.row(thread).id) / "run" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return self.emit(thread, Share(files=[f"run/{name}" for name in files]))

    def drain(self):
        self.slack.wait_until(lambda: not self.store.events.pending(), "every event to be settled", 15)

    def delivery(self, event):
        return self.store.events.get(event.id).delivery

    def shown(self, thread):
        return [m.text or [file.name for file in m.files] for m in self.slack.bot_messages(thread)]
