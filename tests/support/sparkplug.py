"""Sparkplug B payloads through Google's protobuf, by the field numbers of the specification."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory

# A type that ends in [] is repeated.
MESSAGES = {
    "Payload": {"timestamp": (1, "uint64"), "metrics": (2, "Metric[]"), "seq": (3, "uint64")},
    "Metric": {
        "name": (1, "string"),
        "timestamp": (3, "uint64"),
        "datatype": (4, "uint32"),
        "is_historical": (5, "bool"),
        "properties": (9, "PropertySet"),
        "long_value": (11, "uint64"),
        "double_value": (13, "double"),
        "boolean_value": (14, "bool"),
    },
    "PropertySet": {"keys": (1, "string[]"), "values": (2, "PropertyValue[]")},
    "PropertyValue": {"type": (1, "uint32"), "int_value": (3, "uint32")},
}


def _payload_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug.proto", package="sparkplug")
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for field_name, (number, kind) in fields.items():
            field = message.field.add(name=field_name, number=number)
            field.label = field.LABEL_REPEATED if kind.endswith("[]") else field.LABEL_OPTIONAL
            kind = kind.removesuffix("[]")
            field.type = getattr(field, f"TYPE_{'MESSAGE' if kind in MESSAGES else kind.upper()}")
            if kind in MESSAGES:
                field.type_name = f".sparkplug.{kind}"
    return message_factory.GetMessages([file])["sparkplug.Payload"]


Payload = _payload_class()


def decode(payload: bytes) -> Any:
    return Payload.FromString(payload)


def rebirth_command() -> bytes:
    command = Payload()
    command.metrics.add(name="Node Control/Rebirth", datatype=11, boolean_value=True)
    return bytes(command.SerializeToString())
