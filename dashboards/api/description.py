"""The API in OpenAPI's terms: what the serializers say, and the shapes that they cannot express."""

from functools import cache
from typing import Any, get_args

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.settings import patched_settings

from raah.stats.dimensions import DIMENSIONS, PROP_PREFIX
from raah.stats.metrics import METRICS
from raah.stats.parse import MAX_FILTERS, MAX_VALUE_LENGTH, MAX_VALUES
from raah.stats.query import Operator

Schema = dict[str, Any]

# 3.1 can describe a list whose places differ, as a filter's do.
_SETTINGS = {"OAS_VERSION": "3.1.0", "COMPONENT_SPLIT_REQUEST": True}
_TEXT = {"type": "string"}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _tuple(*places: Schema) -> Schema:
    return {"type": "array", "prefixItems": list(places), "minItems": len(places), "maxItems": len(places)}


def _list(item: Schema, **limits: int) -> Schema:
    return {"type": "array", "items": item, **limits}


_VALUE = {"type": ["string", "number", "boolean", "null"], "maxLength": MAX_VALUE_LENGTH}
_BOUND = {"anyOf": [{"format": "date"}, {"format": "date-time"}]}
_SHAPES = {
    "Dimension": {"anyOf": [_TEXT | {"enum": list(DIMENSIONS)}, _TEXT | {"pattern": f"^{PROP_PREFIX}."}]},
    "Match": _tuple(
        _named("Dimension"), _TEXT | {"enum": list(get_args(Operator))}, _list(_VALUE, minItems=1, maxItems=MAX_VALUES)
    ),
    "Filter": {"oneOf": [_named("Match"), _tuple(_TEXT | {"enum": ["did", "did_not"]}, _named("Match"))]},
    "Error": {"type": "object", "required": ["error", "detail"], "properties": {"error": _TEXT, "detail": _TEXT}},
}
# A field means the same wherever its name stands.
_FIELDS = {
    "filters": _list(_named("Filter"), maxItems=MAX_FILTERS),
    "steps": _list(_named("Match")),
    "dimensions": _list(_named("Dimension")),
    "order_by": _list(_tuple(_TEXT, _TEXT | {"enum": ["asc", "desc"]})),
    "headers": {"type": "object", "additionalProperties": _TEXT},
    **dict.fromkeys(("goal", "filter"), _SHAPES["Match"]),
    **dict.fromkeys(("from", "to", "baseline_from", "baseline_to"), _BOUND),
}
_FAILURE = {
    "description": "`error` is a code, and `detail` a sentence that names the cause.",
    "content": {"application/json": {"schema": _named("Error")}},
}


@cache
def description() -> Schema:
    with patched_settings(_SETTINGS):
        whole: Schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    shapes = whole["components"]["schemas"]
    for name, shape in shapes.items():
        if name.endswith("Request") or name in ("Rule", "Goal"):
            _refine(shape["properties"])
        if name.endswith("BodyRequest"):
            shape["additionalProperties"] = False
    shapes["ExplainBodyRequest"]["properties"]["metric"]["enum"] = list(METRICS)
    shapes["Channel"]["required"].remove("secret")  # shown only once
    shapes |= _SHAPES
    for path, operations in whole["paths"].items():
        for operation in operations.values():
            operation["responses"] |= {"4XX": _FAILURE, "5XX": _FAILURE}
            if operation["tags"] != ["Questions"]:
                collection = path.partition("{project_id}/")[2].partition("/")[0] or "projects"
                operation["tags"] = [collection.replace("-", " ").capitalize()]
    return whole


def _refine(fields: dict[str, Schema]) -> None:
    for name in fields.keys() & _FIELDS.keys():
        fields[name] |= _FIELDS[name]
        if "prefixItems" in fields[name]:
            fields[name].pop("items", None)
