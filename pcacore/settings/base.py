"""What all groups of settings share."""

from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)

T = TypeVar("T")


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float | dict | date) else value


class _OrOne:
    """Tells editors that a single item may stand for a list."""

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        listed = handler(schema)
        return {"anyOf": [listed, listed["items"]]}


Name = Annotated[str, WithJsonSchema({"type": ["string", "number"]})]
Several = Annotated[list[T], BeforeValidator(_as_list), _OrOne()]
Distinct = Annotated[Several[T], AfterValidator(lambda items: list(dict.fromkeys(items)))]


class SettingsGroup(BaseModel):
    """Settings under one key. An unknown key is an error, and an empty one is absent."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}
