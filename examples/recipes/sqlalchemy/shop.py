"""After `rowcast migrate`:  alembic upgrade head && python shop.py"""

import os
from decimal import Decimal

import psycopg
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

from rowcast.api import acting_as, attribute_writes

engine = create_engine(
    "postgresql+psycopg://", creator=lambda: psycopg.connect(os.environ["ROWCAST_DATABASE_URL"])
)
Session = sessionmaker(engine)
attribute_writes(engine)


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    total: Mapped[Decimal]
    card_token: Mapped[str]


if __name__ == "__main__":
    # In a web application, RowcastMiddleware does this for each request.
    with acting_as("user:42", "Ada"), Session() as session:
        session.add(Order(total=Decimal("19.90"), card_token="tok_123"))
        session.commit()
    with Session() as session:
        session.add(Order(total=Decimal("5.00"), card_token="tok_456"))
        session.commit()
