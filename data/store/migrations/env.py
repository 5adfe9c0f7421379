"""Alembic's entry point. `data.store.upgrade` supplies the connection, inside its transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], render_as_batch=True, transactional_ddl=True
)
context.run_migrations()
