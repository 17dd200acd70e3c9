"""One attempt to deliver one event, and what each kind of refusal means for it."""

import logging
import time

from bot.inbox import Inbox
from bot.slack import messages
from bot.slack.api import BAD_TOKEN, Api, NoAnswerError, RefusedError, UnavailableError
from bot.slack.cards import Form
from bot.slack.receipts import Parcel
from bot.slack.uploads import Uploads, refusal_notice
from storage.messages import Card, Edit, Removal, Say, Share, Whisper
from storage.outbox import Pending
from storage.records import Thread
from storage.store import Store

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, api: Api, store: Store, inbox: Inbox) -> None:
        self._api = api
        self._store = store
        self._inbox = inbox
        self._uploads = Uploads(api, store)

    def deliver(self, pending: Pending) -> None:
        """Returns once the event is settled or has vanished. Any exception means "try again"."""
        if (parcel := self._open(pending.id)) is None or parcel.event.delivery != "pending":
            return
        try:
            match parcel.event.body:
                case Say(card=card):
                    self._say(parcel, card)
                case Edit(card=card):
                    self._edit(parcel, card, pending.target)
                case Share(files=files):
                    self._share(parcel, files)
                case Whisper() as whisper:
                    self._whisper(parcel, whisper)
                case _:
                    parcel.settle("done")
        except RefusedError as error:
            if error.code in BAD_TOKEN or error.code == "missing_scope":
                raise  # it can go out once the operator has mended the app
            log.warning("Event %s of thread %s cannot be delivered: %s", pending.id, pending.thread_id, error)
            with self._store.transaction():
                self.fail(pending)
                if error.code in messages.THREAD_GONE:
                    self._report_gone(parcel.thread)

    def fail(self, pending: Pending) -> None:
        if event := self._store.events.last(id=pending.id):
            if pending.kind == "edit":
                self._store.events.settle_edits(event, pending.target or 0, "failed")
            else:
                self._store.events.update(event, delivery="failed")

    def lower_sights(self, pending: Pending) -> None:
        """For an event that keeps failing. If Slack is otherwise well, ask less, so the thread goes on."""
        self._api.call("auth.test")
        if (parcel := self._open(pending.target or pending.id)) is None:
            return
        if isinstance(parcel.event.body, Share):
            self._uploads.give_up(parcel, parcel.event.body.files, "server_error")
        else:
            parcel.note(form=Form(min(parcel.receipt.form + 1, Form.TEXT)))

    def _open(self, event_id: int | None) -> Parcel | None:
        event = self._store.events.last(id=event_id)
        thread = self._store.threads.last(id=event.thread_id) if event else None
        return Parcel(self._store, thread, event) if event and thread else None

    def _say(self, parcel: Parcel, card: Card, complete: bool = True) -> None:
        self._uploads.await_landing(parcel.thread.id)
        ts = messages.post_once(self._api, parcel, card)
        parcel.settle("done" if complete else "failed", ts=ts, **messages.shown_as(card, parcel.receipt.form))

    def _edit(self, parcel: Parcel, card: Card, target: int | None) -> None:
        said = self._open(target)
        delivery = "failed"
        if said and said.receipt.ts:
            messages.edit(self._api, said, card)
            delivery = "done"
        self._store.events.settle_edits(parcel.event, target or 0, delivery)

    def _share(self, parcel: Parcel, files: list[str]) -> None:
        self._uploads.share(parcel, files)
        if not parcel.receipt.refused:
            parcel.settle("done")
        elif self._open(parcel.event.id):  # or else the files went because the thread was forgotten
            self._say(parcel, refusal_notice(parcel), complete=False)

    def _whisper(self, parcel: Parcel, whisper: Whisper) -> None:
        """These cannot be read back, so one that may have arrived is not sent again."""
        if parcel.receipt.sent_at is None:
            parcel.note(sent_at=time.time())
            try:
                messages.whisper(self._api, parcel.thread.address, whisper.user, whisper.text)
            except (RefusedError, UnavailableError) as error:
                if not isinstance(error, NoAnswerError):
                    parcel.note(sent_at=None)
                raise
        parcel.settle("done")

    def _report_gone(self, thread: Thread) -> None:
        """Once only: whatever the workflow says about it fails in turn."""
        last = self._store.inbox.last(thread_id=thread.id)
        if not (last and isinstance(last.message, Removal) and last.message.what == "thread"):
            self._inbox.thread_gone(thread.address)
