"""Sessions, transcripts, people, the audit trail and settings."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("fingerprint", sa.Text, nullable=False, index=True),
        *(sa.Column(name, sa.Text) for name in ("title", "language", "counselor", "client")),
        sa.Column("date", sa.Date),
        *(sa.Column(name, sa.Double) for name in ("score", "score_min", "score_max")),
        *(
            sa.Column(name, sa.Boolean, nullable=False)
            for name in ("lower_is_better", "invented", "is_bundled")
        ),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("tags", "models")),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("turns", "goals")),
        sa.Column("added_at", sa.DateTime, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("track", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "transcripts",
        sa.Column(
            "key", sa.Text, sa.ForeignKey("sessions.key", ondelete="CASCADE"), primary_key=True
        ),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("document", "search")),
    )
    op.create_table(
        "people",
        sa.Column("email", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("counselors", sa.JSON, nullable=False),
        sa.Column("until", sa.Date),
    )
    op.create_table(
        "audit",
        sa.Column("at", sa.DateTime, nullable=False, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("actor", "action")),
        sa.Column("subject", sa.Text),
    )
    settings = op.create_table(
        "settings",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    clock = op.create_table("clock", sa.Column("revision", sa.BigInteger, nullable=False))
    op.bulk_insert(settings, [{"name": "pseudonym_key", "value": secrets.token_hex(32)}])
    op.bulk_insert(clock, [{"revision": 0}])
