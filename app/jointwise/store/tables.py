"""The schema. Any change here needs a migration, and a stored fixture that proves it."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite drops time zones, so times go in as UTC and come out marked so."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def _required(name: str, kind: Any, *rest: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *rest, nullable=False)


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _process() -> sa.Column[int]:
    return _required("process_id", sa.Integer, sa.ForeignKey("processes.id"))


def _authorship() -> list[sa.Column[Any]]:
    return [_required("key_name", sa.Text), sa.Column("created_at", UtcTime, nullable=False, default=now)]


# One row. It rises with every change that a cached process or live version must notice.
changes = sa.Table("changes", metadata, _id(), _required("count", sa.BigInteger))

blobs = sa.Table(
    "blobs",
    metadata,
    sa.Column("digest", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    _required("data", sa.LargeBinary),
)

processes = sa.Table(
    "processes",
    metadata,
    _id(),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    _required("revision", sa.Integer),
    sa.Column("live_version", sa.Integer),
)

revisions = sa.Table(
    "revisions",
    metadata,
    _process(),
    _required("number", sa.Integer),
    _required("spec", sa.JSON),
    *_authorship(),
    sa.PrimaryKeyConstraint("process_id", "number"),
)

datasets = sa.Table(
    "datasets",
    metadata,
    _id(),
    _process(),
    _required("revision", sa.Integer),
    _required("source", sa.Text),
    sa.Column("filename", sa.Text),
    _required("original", sa.Text),
    _required("manifest", sa.JSON),
    _required("report", sa.Text),
    _required("row_count", sa.Integer),
    _required("counts", sa.JSON),
    _required("warnings", sa.JSON),
    _required("archived", sa.Boolean),
    _required("from_observations", sa.Boolean),
    sa.Column("replaces", sa.Integer, sa.ForeignKey("datasets.id")),
    *_authorship(),
    sa.Index(None, "process_id"),
)

jobs = sa.Table(
    "jobs",
    metadata,
    _id(),
    _process(),
    _required("kind", sa.Text),
    _required("request", sa.JSON),
    _required("status", sa.Text),
    _required("progress", sa.Double),
    sa.Column("result", sa.JSON),
    sa.Column("error", sa.Text),
    *_authorship(),
    sa.Column("ended_at", UtcTime),
    sa.Index(None, "status"),
)

workers = sa.Table("workers", metadata, sa.Column("id", sa.Text, primary_key=True), _required("seen_at", UtcTime))

# Always empty: the readiness check writes a row and deletes it.
probes = sa.Table("probes", metadata, _required("made_at", UtcTime))

versions = sa.Table(
    "versions",
    metadata,
    _process(),
    _required("number", sa.Integer),
    _required("revision", sa.Integer),
    sa.Column("parent", sa.Integer),
    sa.Column("job_id", sa.Integer, sa.ForeignKey("jobs.id"), nullable=False, unique=True),
    _required("datasets", sa.JSON),
    _required("card", sa.JSON),
    _required("manifest", sa.JSON),
    *_authorship(),
    sa.PrimaryKeyConstraint("process_id", "number"),
)

promotions = sa.Table(
    "promotions",
    metadata,
    _id(),
    _process(),
    _required("version", sa.Integer),
    _required("reason", sa.Text),
    sa.Column("job_id", sa.Integer, sa.ForeignKey("jobs.id")),
    *_authorship(),
)

DECISION_COUNTS = (
    "joints",
    *("undefined", "ok", "not_decidable", "not_ok"),
    *("reuse", "simulate_point", "collect_data"),
    *("inside", "edge", "outside"),
)

DOUBTED = "simulate_point + collect_data > 0"
IN_SHARED_BLOBS = "format = 2"


def _where(condition: str) -> dict[str, Any]:
    """Makes an index partial."""
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


# `admin` has a row for each key that a replica's settings have held. Any other name is given out once.
keys = sa.Table(
    "keys",
    metadata,
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    _required("name", sa.Text),
    _required("role", sa.Text),
    *_authorship(),
    sa.Column("revoked_at", UtcTime),
    sa.Column("revoked_by", sa.Text),
    sa.Index("uq_keys_name", "name", unique=True, **_where("name <> 'admin'")),
)

# Append-only, and by far the largest table: index little and never rewrite it.
decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("id", sa.LargeBinary, primary_key=True),
    _process(),
    _required("revision", sa.Integer),
    _required("version", sa.Integer),
    *_authorship(),
    sa.Column("request_id", sa.Text),
    # No longer written or read. Dropping it would rewrite the table.
    sa.Column("request_digest", sa.LargeBinary),
    _required("batch", sa.Boolean),
    *(_required(name, sa.Integer) for name in DECISION_COUNTS),
    _required("format", sa.SmallInteger),
    _required("request", sa.LargeBinary),
    _required("reply", sa.LargeBinary),
    sa.Index(None, "process_id", "id"),
    sa.Index(
        "uq_decisions_request_id",
        "process_id",
        "key_name",
        "request_id",
        unique=True,
        **_where("request_id IS NOT NULL"),
    ),
    sa.Index(None, "key_name", "process_id", "id"),
    sa.Index("ix_decisions_doubted", "process_id", "id", **_where(DOUBTED)),
    sa.Index("ix_decisions_shared_blobs", "request", **_where(IN_SHARED_BLOBS)),
)

decision_parts = sa.Table(
    "decision_parts",
    metadata,
    sa.Column("decision_id", sa.LargeBinary, sa.ForeignKey("decisions.id"), primary_key=True),
    sa.Column("row", sa.Integer, primary_key=True),
    sa.Column("reference", sa.Text),
    sa.Column("joint", sa.Text),
    sa.Index(None, "reference", "decision_id"),
    sqlite_with_rowid=False,
)

# `inputs` and `action` repeat the decision's, so that learning need not open a large batch for one joint.
observations = sa.Table(
    "observations",
    metadata,
    _id(),
    _process(),
    _required("decision_id", sa.LargeBinary, sa.ForeignKey("decisions.id")),
    sa.Column("row", sa.Integer),
    _required("inputs", sa.JSON),
    _required("action", sa.Text),
    _required("source", sa.Text),
    _required("outputs", sa.JSON),
    _required("failed", sa.Boolean),
    *_authorship(),
    sa.Index(None, "decision_id", "row"),
    sa.Index(None, "process_id", "source", "id"),
)


def _observation() -> sa.Column[int]:
    return sa.Column("observation_id", sa.Integer, sa.ForeignKey("observations.id"), primary_key=True)


withdrawals = sa.Table("withdrawals", metadata, _observation(), _required("reason", sa.Text), *_authorship())

frozen_observations = sa.Table(
    "frozen_observations",
    metadata,
    _observation(),
    sa.Column("dataset_id", sa.Integer, sa.ForeignKey("datasets.id"), primary_key=True),
)

alerts = sa.Table(
    "alerts",
    metadata,
    _id(),
    _process(),
    _required("version", sa.Integer),
    _required("kind", sa.Text),
    sa.Column("output", sa.Text),
    _required("detail", sa.Text),
    sa.Column("onset", sa.Integer),
    sa.Column("job_id", sa.Integer, sa.ForeignKey("jobs.id")),
    sa.Column("created_at", UtcTime, nullable=False, default=now),
    sa.Column("closed_at", UtcTime),
    sa.Column("closed_because", sa.Text),
    sa.Index("uq_alerts_open", "process_id", unique=True, **_where("closed_at IS NULL")),
)

# The drift watch's sums, and a baseline for each setting. It can be deleted: the watch then starts again.
watch_states = sa.Table(
    "watch_states",
    metadata,
    _process(),
    _required("key", sa.Text),
    _required("state", sa.JSON),
    sa.PrimaryKeyConstraint("process_id", "key"),
)

studies = sa.Table(
    "studies",
    metadata,
    _id(),
    _process(),
    _required("revision", sa.Integer),
    _required("version", sa.Integer),
    _required("kind", sa.Text),
    _required("seed", sa.BigInteger),
    _required("synthetic", sa.Boolean),
    _required("request", sa.Text),
    _required("findings", sa.Text),
    *_authorship(),
    sa.Index(None, "process_id", "id"),
)

exports = sa.Table(
    "exports",
    metadata,
    _id(),
    sa.Column("process_id", sa.Integer, sa.ForeignKey("processes.id")),
    sa.Column("starts_at", UtcTime),
    _required("ends_at", UtcTime),
    _required("warnings", sa.JSON),
    *_authorship(),
    _required("pruned", sa.BigInteger),
    sa.Column("pruned_sha256", sa.Text),
    sa.Column("pruned_by", sa.Text),
    sa.Column("pruned_at", UtcTime),
)

# A download that ran to its end. `pages` is the digest of a blob that says which decisions it held.
export_files = sa.Table(
    "export_files",
    metadata,
    sa.Column("export_id", sa.Integer, sa.ForeignKey("exports.id"), primary_key=True),
    sa.Column("sha256", sa.Text, primary_key=True),
    _required("pages", sa.Text),
    *_authorship(),
)
