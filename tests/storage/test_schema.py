"""The stored keys. A change to the snapshot needs a new format version and a migration."""

import json

from featc.models import SCHEMAS
from featc.storage.language import LANGUAGE
from featc.storage.schema import Record


def describe_schema(schema):
    if isinstance(schema, Record):
        return {
            key: "a language" if child is LANGUAGE else describe_schema(child) for key, child in schema.keys.items()
        }
    return [describe_schema(schema.item)] if hasattr(schema, "item") else type(schema).__name__


def test_stored_keys_are_unchanged(snapshot):
    schemas = {"language": LANGUAGE, **SCHEMAS}
    assert {kind: json.dumps(describe_schema(schema)) for kind, schema in schemas.items()} == snapshot
