"""The server's settings. Light enough for `--help`."""

from dataclasses import dataclass

from emoberta_cnn.errors import InputError
from emoberta_cnn.inference import CACHE_MB
from emoberta_cnn.options import option

KEY_VARIABLE = "EMOBERTA_CNN_API_KEY"


@dataclass(frozen=True)
class ServerOptions:
    host: str = option("127.0.0.1", "the address to listen on")
    port: int = option(8000, "the port; 0 takes a free one")
    allow_unauthenticated: bool = option(False, f"listen beyond loopback without an API key in {KEY_VARIABLE}")
    max_body_bytes: int = option(1_000_000, "refuse a larger request with 413")
    max_requests: int = option(256, "with this many under way, refuse more with 429")
    cache_mb: int = option(CACHE_MB, "megabytes for conversations that may be sent again")

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise InputError(f"--port must be from 0 to 65535, not {self.port}")
        if min(self.max_body_bytes, self.max_requests) < 1 or self.cache_mb < 0:
            raise InputError("--max-body-bytes and --max-requests must be at least 1, and --cache-mb at least 0")
