import httpx2
import pytest

from agent.errors import InputError, OutageError, SetupError
from bot.slack.api import Api
from bot.slack.files import SlackFiles, attachment_of
from storage.messages import Address, Attachment
from tests.bot.slack.bench import settings_for
from tests.standins.slack import BOT_USER, TEAM, File, SlackStandIn

CSV = "店,売上\n大阪,10\n".encode()


@pytest.fixture
def files(slack):
    return SlackFiles(Api(settings_for(slack)), BOT_USER)


def attached(slack, mode="hosted", content=CSV):
    [file] = slack.mention(files={"sales.csv": File("sales.csv", content, mode)}, lost=True).files
    return file, attachment_of(file.payload(slack.workspace.origin, in_event=True))


def find(files, message):
    address = Address(front="slack", team=TEAM, channel=message.channel, ts=message.root)
    return files.find(address, message.ts)


@pytest.mark.parametrize("mode", ["hosted", "stub"])
def test_a_file_is_copied_and_named(slack, files, tmp_path, mode):
    assert files.fetch(attached(slack, mode)[1], tmp_path / "in" / "1", len(CSV)) == "sales.csv"
    assert (tmp_path / "in" / "1").read_bytes() == CSV


def test_a_persons_own_html_file_is_no_login_page(slack, files, tmp_path):
    files.fetch(attached(slack, content=b"<html><table>")[1], tmp_path / "1", 100)
    assert (tmp_path / "1").read_bytes() == b"<html><table>"


@pytest.mark.parametrize(
    ("mode", "words"),
    [("tombstone", "deleted"), ("hidden_by_limit", "plan limit"), ("external", "Google Sheet")],
)
def test_a_file_without_contents_is_explained_without_a_download(slack, files, tmp_path, mode, words):
    with pytest.raises(InputError, match=words):
        files.fetch(attached(slack, mode)[1], tmp_path / "1", 100)
    assert slack.calls() == []


@pytest.mark.parametrize("mode", ["hosted", "stub"])
def test_a_file_deleted_later_and_a_missing_scope_are_told_apart(slack, files, tmp_path, mode):
    file, attachment = attached(slack, mode)
    slack.scopes.remove("files:read")
    with pytest.raises(SetupError, match="not allowed to read files"):
        files.fetch(attachment, tmp_path / "1", 100)
    slack.scopes.add("files:read")
    slack.delete_file(file)
    with pytest.raises(InputError, match="deleted"):
        files.fetch(attachment, tmp_path / "1", 100)


@pytest.mark.parametrize(
    ("how", "limit", "error", "words"),
    [
        ("login_page", 1000, SetupError, "login page"),
        (403, 1000, SetupError, "login page"),
        (None, 5, InputError, "too large"),
        ("no_length", 5, InputError, "too large"),
        (503, 1000, OutageError, "503"),
        (429, 1000, OutageError, "429"),
        ("drop", 1000, OutageError, "not responding"),
    ],
)
def test_a_failed_download_says_why_and_leaves_no_file(slack, files, tmp_path, how, limit, error, words):
    slack.fail("download", how)
    with pytest.raises(error, match=words):
        files.fetch(attached(slack)[1], tmp_path / "1", limit)
    assert list(tmp_path.iterdir()) == []


def test_another_origin_is_never_asked_directly_or_by_redirect(slack, files, tmp_path):
    with SlackStandIn() as elsewhere:
        location = f"{elsewhere.workspace.origin}/files-pri/F1"
        with pytest.raises(InputError, match="outside Slack"):
            files.fetch(Attachment(id="F1", location=location), tmp_path / "1", 100)
        slack.fail("download", location)
        with pytest.raises(SetupError, match="login page"):
            files.fetch(attached(slack)[1], tmp_path / "1", 100)
        assert elsewhere.calls() == []


def test_by_default_only_slacks_file_host_gets_the_token(slack):
    files = SlackFiles(Api(settings_for(slack, SLACK_API_URL=None)), BOT_USER)
    assert files._gets_token(httpx2.URL("https://files.slack.com/files-pri/T1-F1/a.csv"))
    for url in [
        "http://files.slack.com/a",
        "https://files.slack.com:8443/a",
        "https://files.slack.com.example.test/a",
        "https://files.slack.com@example.test/a",
        "https://someone.slack.com/a",
    ]:
        assert not files._gets_token(httpx2.URL(url)), url


def test_find_gives_the_posts_files_or_the_latest_earlier_ones_by_a_person(slack, files):
    root = slack.say("old", files={"old.csv": CSV}, lost=True)
    for number in range(20):
        slack.reply(root, str(number), lost=True)
    newer = slack.reply(root, files={"new.csv": CSV}, lost=True)
    slack.reply(root, files={"chart.png": b"png"}, user=BOT_USER, lost=True)
    request = slack.mention("analyse it", thread=root, lost=True)
    slack.reply(root, files={"later.csv": CSV}, lost=True)
    assert [[a.name for a in find(files, m)] for m in (root, newer, request)] == [
        ["old.csv"],
        ["new.csv"],
        ["new.csv"],
    ]
    assert find(files, slack.mention("nothing here", lost=True)) == []


def test_a_pasted_google_sheet_link_is_found_and_explained(slack, files, tmp_path):
    [link] = find(files, slack.mention("see https://docs.google.com/spreadsheets/d/1/edit", lost=True))
    with pytest.raises(InputError, match="Google Sheet"):
        files.fetch(link, tmp_path / "1", 100)
