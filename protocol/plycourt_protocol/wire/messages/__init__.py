"""Every message of the wire protocol. docs/protocol.md is the reference."""

SUBPROTOCOL = "plycourt.v1"
GOODBYE = "goodbye"
"""The reason in the close frame of a side that means to part. A proxy never gives it."""
URL_VARIABLE = "PLYCOURT_URL"
TOKEN_VARIABLE = "PLYCOURT_TOKEN"

# Set for our own client: the private copy of a user's files, and the folder that they came from.
COPY_VARIABLE = "PLYCOURT_COPY"
HOME_VARIABLE = "PLYCOURT_HOME"
# A folder for compiled code that lasts as long as the referee, should the user's cache take none.
SCRATCH_VARIABLE = "PLYCOURT_SCRATCH"

MAX_NOTES = 8
MAX_NOTE_LENGTH = 1000
