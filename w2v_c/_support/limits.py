"""The sizes past which input is refused. docs/formats.md lists them for users."""

MAX_VOCABULARY = 1_000_000_000
MAX_VECTOR_SIZE = 1_000_000
MAX_WINDOW = 1_000_000_000
MAX_NEGATIVE = 10_000
MAX_TOKEN_LENGTH = 1 << 20  # bytes of UTF-8
MAX_WORKERS = 4096
MAX_TREE_DEPTH = 160  # the tiled kernel holds a whole path in one block
MAX_BUCKETS = 2**31 - 1
MAX_TERM_ID = 2**31 - 2
