"""What each session still needs, and supervisors' grades."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("standing", sa.Text))
    op.create_table(
        "grades",
        sa.Column("counselor", sa.Text, nullable=False, index=True),
        sa.Column("invented", sa.Boolean, nullable=False),
        sa.Column("document", sa.Text, nullable=False),
    )
