"""A JSON Schema of protocol files, from the definition of the sections, so that editors can complete keys."""

import json
from typing import Any

from avoidlang.frontend.shapes import OVERRIDES, PROTOCOL, REMOVE, Shape
from avoidlang.protocol.learners import Setting, known_models

FILE_NAME = "avoidlang.schema.json"
# An editor's YAML reads `5` as a number and `no` as false, though we read every value as text.
_VALUE = ["string", "number", "boolean", "null"]


def schema_text() -> str:
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "avoidlang protocol"}
    sections: dict[str, Any] = _schema(PROTOCOL) | {"type": "object"}
    learner = sections["properties"]["learner"]
    models = known_models().values()
    learner["type"] = ["object", "string", "null"]
    learner["properties"]["model"]["examples"] = [model.name for model in models]
    learner["properties"] |= {s.name: _setting(s) for model in reversed(list(models)) for s in model.settings}
    learner.pop("pattern")
    return json.dumps(schema | sections, indent=2, ensure_ascii=False) + "\n"


def _schema(shape: Shape) -> dict[str, Any]:
    forms = shape.forms.split()
    found: dict[str, Any] = {"description": shape.about, "type": list(_VALUE)}
    if "text" not in forms:
        found |= {"type": ["string", "null"], "pattern": f"^{REMOVE}$"}
    if "list" in forms:
        found["type"].append("array")
        found["items"] = {"type": _VALUE}
    if "mapping" in forms:
        found["type"].append("object")
        found["properties"] = {key: _schema(inner) for key, inner in shape.keys.items()}
        found["additionalProperties"] = _schema(shape.named) if shape.named else shape is OVERRIDES
    return found


def _setting(setting: Setting) -> dict[str, Any]:
    return {
        "description": setting.about,
        "type": _VALUE,
        "examples": list(setting.words) or [setting.default],
    }
