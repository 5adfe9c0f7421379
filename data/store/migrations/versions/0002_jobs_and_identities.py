"""Jobs, sheets that can be undone, accounts, and whose a client's code and a sample are."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("local_id", "bundled_for"):
        op.add_column("sessions", sa.Column(name, sa.Text))
    for name in ("client_is_shared", "deidentified"):
        op.add_column(
            "sessions", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        )
    op.create_index("ix_sessions_local_id", "sessions", ["local_id"])
    for name in ("issuer", "subject"):
        op.add_column("people", sa.Column(name, sa.Text))
    op.create_table(
        "sheet_changes",
        sa.Column("sheet", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column(
            "key", sa.Text, sa.ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("at", sa.DateTime, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("actor", "details")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("kind", "owner", "role", "language", "queue")
        ),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("stopped_by", sa.Text),
    )
    optional = (
        "name",
        "payload",
        "client",
        "counselor",
        "claim",
        "doing",
        "outcome",
        "message",
        "session",
    )
    op.create_table(
        "job_steps",
        sa.Column("job", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("state", sa.Text, nullable=False, index=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("beats", "attempts")),
        sa.Column("share", sa.Double),
        *(sa.Column(name, sa.Text) for name in optional),
    )
