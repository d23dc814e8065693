"""Every message of the wire protocol. docs/protocol.md is the reference."""

SUBPROTOCOL = "plycourt.v1"
URL_VARIABLE = "PLYCOURT_URL"
TOKEN_VARIABLE = "PLYCOURT_TOKEN"
