import sqlite3

import pytest

from storage.messages import Attachment, Button, Click, Removal, Tick
from storage.records import Upload
from tests.bot.slack.bench import Bench
from tests.standins.slack import COLLEAGUE, OUTSIDER, USER, SlackStandIn

APPROVE = Button(action="approve", value="7", label="Approve")
HINT = Button(action="retry", value="3:1", label="Retry with a hint", prompt="What should I try?")


@pytest.fixture(scope="module")
def slack():
    with SlackStandIn() as standin:
        yield standin


@pytest.fixture(scope="module")
def running(slack, tmp_path_factory):
    bench = Bench(slack, tmp_path_factory.mktemp("listeners")).start()
    yield bench
    bench.stop()


@pytest.fixture
def bench(running, slack):
    yield running
    slack.heal()
    slack.assert_clean()


def posted(bench, **fields):
    thread = bench.thread()
    bench.say(thread, "The plan", **fields)
    return thread, bench.slack.wait_for(thread, "The plan")


def test_one_mention_is_one_post_with_its_file_however_it_is_delivered(bench, slack):
    threads = [slack.mention("price < 5 & more?", files={"売上.csv": b"a\n1\n"}) for _ in range(12)]
    for thread in threads:
        [post] = bench.heard(thread)
        assert (post.id, post.user, post.text) == (thread.ts, USER, "price < 5 & more?")
        assert post.addressed and not post.outsider and not post.mentions_others
        assert [attachment.id for attachment in post.attachments] == [thread.files[0].id]


def test_a_direct_message_is_addressed_to_us(bench, slack):
    [post] = bench.heard(slack.direct("help"))
    assert post.addressed


def test_replies_arrive_in_order_under_the_root(bench, slack):
    thread = slack.mention("go")
    for number in range(10):
        slack.reply(thread, f"reply {number}")
    slack.say(f"<@{COLLEAGUE}> see this", thread=thread, subtype="thread_broadcast")
    _, *replies, last = bench.heard(thread)
    assert [reply.text for reply in replies] == [f"reply {number}" for number in range(10)]
    assert (last.text, last.mentions_others, last.addressed) == ("@someone see this", True, False)


def test_other_talk_bots_and_unknown_events_are_acknowledged_and_not_stored(bench, slack):
    chatter = slack.say("lunch?")
    thread = bench.thread()
    slack.say("I am a bot", thread=thread, bot_id="B0OTHER")
    slack.say("joined", thread=thread, subtype="channel_join")
    slack.sockets.send_event(
        {"type": "message", "subtype": "message_changed", "channel": "C1", "message": {}}
    )
    slack.sockets.send_event({"type": "reaction_added", "user": USER})
    assert bench.heard(chatter) == []
    assert len(bench.heard(thread)) == 1


def test_outsiders_are_flagged_and_filed_under_our_team(bench, slack):
    [post] = bench.heard(slack.mention("hello", files={"a.csv": b"a"}, user=OUTSIDER))
    thread, message = posted(bench, buttons=[HINT])
    slack.click(message, HINT.label, user=OUTSIDER)
    assert post.outsider and bench.heard(thread)[-1].outsider


def test_a_click_carries_the_ticks_that_are_left(bench, slack):
    ticks = [Tick(value=number, label=f"{number}. Task") for number in range(1, 13)]
    thread, message = posted(bench, buttons=[APPROVE], ticks=ticks)
    slack.click(message, "Approve", user=COLLEAGUE, untick=["2.", "11."])
    slack.click(message, "Approve", untick=[tick.label for tick in ticks])
    _, some, none = bench.heard(thread)
    assert (some.action, some.value, some.user) == ("approve", "7", COLLEAGUE)
    assert some.ticked == [1, 3, 4, 5, 6, 7, 8, 9, 10, 12]
    assert none.ticked == []


def test_repeated_actions_and_awkward_values_come_back_whole(bench, slack):
    values = ["0", "", "<!channel>" * 300, "ref:1"]
    buttons = [Button(action="choose", value=value, label=f"Choice {n}") for n, value in enumerate(values)]
    thread, message = posted(bench, buttons=buttons)
    for button in buttons:
        slack.click(message, button.label)
    clicks = bench.heard(thread)[1:]
    assert [(click.action, click.value, click.ticked) for click in clicks] == [
        ("choose", v, None) for v in values
    ]


def test_a_prompt_is_asked_in_a_dialog_even_from_a_stale_message(bench, slack):
    thread = bench.thread()
    bench.say(thread, "Stuck", slot="task", buttons=[HINT])
    stale = slack.wait_for(thread, "Stuck").copy()
    bench.edit(thread, "Skipped", "task")
    slack.wait_for(thread, "Skipped")
    slack.click(stale, HINT.label, text="use the median")
    [click] = [message for message in bench.heard(thread) if isinstance(message, Click)]
    assert (click.action, click.value, click.text) == ("retry", "3:1", "use the median")
    assert "What should I try?" in str(slack.calls("views.open")[-1].arguments)


def test_a_dialog_that_does_not_open_is_explained(bench, slack):
    thread, message = posted(bench, buttons=[HINT])
    slack.fail("views.open", "expired_trigger_id")
    slack.click(message, HINT.label)
    slack.wait_for(thread, "press the button again", ephemeral=True)


@pytest.mark.parametrize(
    ("button", "words"),
    [
        (APPROVE, "no longer"),
        (HINT, "no longer"),
        (Button(action="approve", value="1", label="承認"), "残っていない"),
    ],
)
def test_a_click_in_a_forgotten_thread_is_explained(bench, slack, button, words):
    thread, message = posted(bench, buttons=[button])
    bench.store.threads.delete(id=bench.row(thread).id)
    slack.click(message, button.label, user=COLLEAGUE)
    assert slack.wait_for(thread, words, ephemeral=True).only_for == COLLEAGUE
    assert bench.row(thread) is None


def test_a_deleted_file_and_a_deleted_thread_reach_the_inbox(bench, slack):
    thread = slack.mention("go", files={"a.csv": b"a"})
    slack.wait_acked()
    [file] = thread.files
    bench.store.uploads.add(
        Upload(
            thread_id=bench.row(thread).id,
            attachment=Attachment(id=file.id),
            attachment_id=file.id,
            user=USER,
        )
    )
    slack.delete_file(file)
    slack.delete_thread(thread)
    assert [item.what for item in bench.heard(thread) if isinstance(item, Removal)] == ["file", "thread"]


def test_the_home_tab_helps_in_both_languages(bench, slack):
    text = slack.open_home().text
    assert "Mention me" in text and "メンション" in text


def test_a_full_disk_is_said_once(bench, slack, monkeypatch):
    def full(*_):
        error = sqlite3.OperationalError("database or disk is full")
        error.sqlite_errorcode = sqlite3.SQLITE_FULL
        raise error

    known, message = posted(bench, buttons=[APPROVE])
    monkeypatch.setattr(bench.store.inbox, "add", full)
    thread = slack.mention("地域別の売上を教えて")
    slack.wait_for(thread, "ディスク")
    slack.click(message, "Approve")
    slack.wait_for(known, "disk is full", ephemeral=True)
    assert bench.heard(thread) == []
    assert len(slack.bot_messages(thread)) == 1


def test_a_post_that_could_not_be_stored_is_not_acknowledged_and_comes_again(bench, slack, monkeypatch):
    tries = []

    def locked(*_):
        tries.append(1)
        raise sqlite3.OperationalError("database is locked")

    with monkeypatch.context() as patch:
        patch.setattr(bench.store.inbox, "add", locked)
        thread = slack.direct("Total?")
        slack.wait_until(lambda: len(tries) >= len(slack.unacked) > 0)
    slack.disturb_socket("refresh")
    assert [post.text for post in bench.heard(thread)] == ["Total?"]
