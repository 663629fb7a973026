"""After `rowcast migrate`:  alembic upgrade head && python shop.py"""

import os
from decimal import Decimal

import psycopg
from sqlalchemy import create_engine, event, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

engine = create_engine(
    "postgresql+psycopg://", creator=lambda: psycopg.connect(os.environ["ROWCAST_DATABASE_URL"])
)
Session = sessionmaker(engine)


@event.listens_for(Session, "after_begin")
def set_rowcast_actor(session, transaction, connection):
    """Runs for each transaction, so the actor also holds after a commit in the middle of a request."""
    if actor := session.info.get("actor"):
        connection.execute(select(func.rowcast.set_actor(actor, session.info.get("actor_name"))))


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    total: Mapped[Decimal]
    card_token: Mapped[str]


if __name__ == "__main__":
    # In a web application, this is where the request's session is made.
    with Session(info={"actor": "user:42", "actor_name": "Ada"}) as session:
        session.add(Order(total=Decimal("19.90"), card_token="tok_123"))
        session.commit()
    with Session() as session:
        session.add(Order(total=Decimal("5.00"), card_token="tok_456"))
        session.commit()
