import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade():
    op.create_table(
        "orders",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("total", sa.Numeric, nullable=False),
        sa.Column("card_token", sa.String, nullable=False),
    )
    op.execute("select rowcast.track('orders', resource => 'order', exclude => '{card_token}')")


def downgrade():
    op.execute("select rowcast.untrack('orders')")
    op.drop_table("orders")
