"""What Prometheus is told."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

ROUTES = ("/", "/predict", "/conversations")  # any other path is the client's own text, and there is no end to them
SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
BATCHES = (1, 2, 4, 8, 16, 32, 64)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("emoberta_requests", "POST requests answered", ["route", "status"], registry=own)
        self.seconds = Histogram("emoberta_request_seconds", "Time to answer", ["route"], buckets=SECONDS, registry=own)
        self.batches = Histogram("emoberta_batch_requests", "Requests scored together", buckets=BATCHES, registry=own)
        self.under_way = Gauge("emoberta_requests_under_way", "Accepted and not yet answered", registry=own)
        self.cache_bytes = Gauge("emoberta_cache_bytes", "Size of the conversation cache", registry=own)

    def record(self, path: str, status: int, seconds: float) -> None:
        route = path if path in ROUTES else "other"
        self.requests.labels(route, status).inc()
        self.seconds.labels(route).observe(seconds)
