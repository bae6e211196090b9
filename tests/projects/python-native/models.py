import datetime
import decimal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import markupsafe
from outcomes import outcome
from pydantic import BaseModel, Field, HttpUrl, TypeAdapter, ValidationError, field_validator


class Order(BaseModel):
    id: uuid.UUID
    state: Literal["open", "paid"] = "open"
    price: decimal.Decimal = Field(gt=0)
    count: int = 1
    placed: datetime.datetime
    shop: HttpUrl
    code: str = Field(default="a1", pattern=r"^\w\d$")


class Node(BaseModel):
    child: "Node | None" = None


class Slow(BaseModel):
    number: int

    @field_validator("number")
    @classmethod
    def wait(cls, number):
        time.sleep(0.001 * (number % 3))
        if number % 5 == 0:
            raise ValueError("a fifth")
        return number


def validation():
    given = {"id": "0" * 32, "price": "1.50", "count": 2**70, "shop": "https://bücher.example/a b"}
    order = Order(**given, placed=2**33)
    yield order, order.model_dump_json(), Order.model_json_schema()
    yield Order.model_validate_json(order.model_dump_json()) == order
    try:
        Order.model_validate_json('{"id": 1, "price": 0, "code": "", "placed": "2024-02-30"}')
    except ValidationError as error:
        yield str(error)
    yield TypeAdapter(datetime.date).validate_python("2040-01-01")
    yield outcome(TypeAdapter(list).validate_json, "[" * 5000)


def depth():
    for levels in (200, 300):
        nested = None
        for _ in range(levels):
            nested = {"child": nested}
        yield outcome(lambda nested=nested: len(Node.model_validate(nested).model_dump_json()))


def in_threads():
    """Each thread waits while Rust code is on its stack."""
    with ThreadPoolExecutor(8) as pool:
        yield list(pool.map(lambda number: outcome(Slow, number=number), range(40)))
        yield pool.submit(list, depth()).result()


def plain_fallback():
    yield markupsafe.escape("<a>")
