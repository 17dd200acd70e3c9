"""The schema. Append a migration; never change one that has been released."""

from sqlite_utils import Database, Migrations

migrations = Migrations("threadsheet")

_THREAD = "thread_id INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE"
_RUN = "run_id INTEGER REFERENCES runs ON DELETE CASCADE"


@migrations()
def m001_first_schema(db: Database) -> None:
    tables = {
        "threads": """front TEXT, team TEXT, channel TEXT, ts TEXT, owner TEXT, language TEXT, active_at REAL,
            UNIQUE (team, channel, ts)""",
        "inbox": f"{_THREAD}, key TEXT, message TEXT, state TEXT, UNIQUE (thread_id, key)",
        "uploads": f"""{_THREAD}, attachment TEXT, attachment_id TEXT, user TEXT, options TEXT, tables TEXT,
            new_options TEXT""",
        "runs": f"""{_THREAD}, kind TEXT, state TEXT, question TEXT, language TEXT, requester TEXT,
            approver TEXT, upload_ids TEXT, tables TEXT, glossary TEXT, details TEXT, answer TEXT,
            failure TEXT, failed_in TEXT, started_at REAL, ended_at REAL""",
        "plans": f"{_RUN}, plan TEXT, feedback TEXT",
        "tasks": f"""{_RUN}, number INTEGER, task TEXT, state TEXT, attempts TEXT, allowed_attempts INTEGER,
            hint TEXT, reason TEXT""",
        # Calls outlive their run, so that forgetting a thread does not reset the day's budget.
        "calls": """run_id INTEGER REFERENCES runs ON DELETE SET NULL, role TEXT, model TEXT,
            input_tokens INTEGER, output_tokens INTEGER, cost_usd REAL""",
        "jobs": f"""{_THREAD}, lane TEXT, inbox_id INTEGER, {_RUN}, task_id INTEGER, due_at REAL,
            starts INTEGER, outages INTEGER, outage_since REAL""",
        "events": f"{_THREAD}, {_RUN}, slot TEXT, kind TEXT, body TEXT, delivery TEXT, receipt TEXT",
        "glossary": "team TEXT, channel TEXT, text TEXT, user TEXT",
        "saved_analyses": """team TEXT, channel TEXT, name TEXT, question TEXT, language TEXT, plan TEXT,
            tables TEXT, results TEXT, thread_id INTEGER, UNIQUE (team, channel, name)""",
    }
    for name, columns in tables.items():
        # AUTOINCREMENT: ids name folders and buttons, so a deleted one must never come back.
        db.execute(f"CREATE TABLE {name} (id INTEGER PRIMARY KEY AUTOINCREMENT, created_at REAL, {columns})")
    for table, *indexed in [
        ("threads", "active_at"),
        ("uploads", "thread_id"),
        ("uploads", "attachment_id"),
        ("runs", "thread_id"),
        ("runs", "state"),
        ("plans", "run_id"),
        ("tasks", "run_id"),
        ("calls", "run_id"),
        ("calls", "created_at"),
        ("events", "thread_id", "slot"),
        ("events", "run_id"),
        ("glossary", "team", "channel"),
        ("saved_analyses", "thread_id"),
    ]:
        db.table(table).create_index(indexed)
    db.execute("CREATE INDEX idx_events_pending ON events (id) WHERE delivery = 'pending'")
