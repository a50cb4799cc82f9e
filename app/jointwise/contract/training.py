"""Requests to train, evaluate and promote models, and the cards and jobs that answer them."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, Field, StrictBool, model_validator

from jointwise.contract.datasets import Source
from jointwise.contract.fields import Count, Id, Number, Prose, Request

Method = Literal["auto", "linear", "fuzzy", "neural", "gp", "anfis"]
JobStatus = Literal["queued", "running", "succeeded", "failed", "cancelled"]
SingleClassifier = Literal["mlp", "tree", "forest", "bayes", "svm", "knn", "logistic"]
SINGLE_CLASSIFIERS: tuple[SingleClassifier, ...] = get_args(SingleClassifier)
MAX_FUZZY_CLASSES = 25
GOOD_MEMBERSHIP = 0.5


class FuzzyOptions(Request):
    classes: Count | None = Field(
        None, ge=1, le=MAX_FUZZY_CLASSES, description="Chosen by cross-validation when absent."
    )
    b: Number = Field(0.3, ge=0.01, le=0.99, description="Membership at a class's border.")
    d: Number = Field(3.0, ge=2, le=20, description="Steepness of the membership function.")
    asymmetric: StrictBool = Field(False, description="Separate extents left and right of a centre.")
    separate_fits: StrictBool = Field(False, description="Fit each plane to its own class's rows alone.")


class NeuralOptions(Request):
    hidden: tuple[Annotated[Count, Field(ge=1, le=1024)], ...] = Field(
        (256, 128, 65), min_length=1, max_length=6, description="Units in each hidden layer."
    )
    dropout: Number = Field(0.2, ge=0.01, le=0.8)
    epochs: Count | None = Field(None, ge=1, le=5000, description="Set from the row count when absent.")
    uncertainty: Literal["closed_form", "sampled"] = "closed_form"
    passes: Count = Field(2000, ge=10, le=20_000, description="Dropout passes of the sampled form.")


class AnfisOptions(Request):
    bells: Count = Field(2, ge=2, le=7, description="Membership functions on each numeric input.")


class ClassifierOptions(Request):
    classifier: Literal["auto", SingleClassifier, "vote", "stack", "regress"] = Field(
        "auto", description="`regress` models a derived class's number with `method`, and thresholds it."
    )
    members: tuple[SingleClassifier, ...] = Field(
        ("mlp", "forest", "svm"), min_length=2, max_length=7, description="Of a vote or a stack."
    )
    meta: SingleClassifier = Field("logistic", description="What a stack combines its members with.")


class TrainingOptions(FuzzyOptions, NeuralOptions, AnfisOptions, ClassifierOptions):
    folds: Count | None = Field(None, ge=2, le=20, description="When absent: 5, and fewer on a large table.")
    filtered_values: Literal["auto", "keep", "drop"] = Field(
        "auto", description="Whether the output values of failed runs take part in the regression."
    )


_OWN_OPTIONS: dict[str, type[Request]] = {"fuzzy": FuzzyOptions, "neural": NeuralOptions, "anfis": AnfisOptions}


class TrainingRequest(Request):
    method: Method = "auto"
    datasets: list[Id] | None = Field(
        None, min_length=1, max_length=1000, description="All that are not archived when absent."
    )
    options: TrainingOptions = TrainingOptions()
    seed: Count = Field(0, ge=0, lt=2**32)
    promote: StrictBool = False

    @model_validator(mode="after")
    def _options_fit_the_method(self) -> Self:
        given = self.options.model_dump(exclude_defaults=True)
        for owner, options in _OWN_OPTIONS.items():
            misplaced = sorted(given.keys() & options.model_fields.keys())
            # The blend has a network among its members.
            if misplaced and owner != {"auto": "neural"}.get(self.method, self.method):
                raise ValueError(f"options.{misplaced[0]} belongs to method '{owner}', not '{self.method}'")
        return self


class EvaluationRequest(Request):
    dataset: Id


class PromotionRequest(Request):
    version: Id
    reason: Prose = ""


class Metrics(BaseModel):
    """Errors are prediction minus truth, in the output's unit."""

    r2: float | None
    cop: float | None = Field(description="The squared Pearson correlation.")
    rmse: float | None
    me: float | None
    mae: float | None
    me_percent: float | None
    mae_percent: float | None
    max_error: float | None
    coverage: float | None = Field(description="The share of true values within the interval.")
    mean_max_membership: float | None = None


class Candidate(BaseModel):
    """A method that was tried, with its cross-validated errors on the runs that did not fail."""

    method: str
    filtered_values: Literal["keep", "drop"] | None
    rmse: float
    mae: float
    max_error: float
    weight: float = Field(description="Its share of the prediction: 0 if it lost.")


class OutputScore(BaseModel):
    method: str
    unit: str | None = None
    rows: int
    sufficient: bool
    warnings: list[str]
    metrics: Metrics


class OutputCard(OutputScore):
    folds: str
    uncertainty_threshold: float
    scatter: float = Field(description="The deviation of repeated measurements at one setting.")
    scatter_basis: str = Field(description="`replicates`, or `residuals` less the model's uncertainty.")
    candidates: list[Candidate]
    details: dict[str, Any] = Field(description="What the method fitted, in the user's units.")
    rules: list[dict[str, Any]] | None = None


class ClassMetrics(BaseModel):
    """F-score, precision, recall and AUC are means over the `scored_labels`: those that are not acceptable."""

    f_score: float
    precision: float
    recall: float
    auc: float | None
    accuracy: float
    log_loss: float
    labels: list[str]
    scored_labels: list[str]
    confusion_matrix: list[list[int]] = Field(description="A row for each true label, a column for each predicted.")


class ClassCandidate(BaseModel):
    method: str
    log_loss: float
    f_score: float
    weight: float


class ClassScore(BaseModel):
    method: str
    rows: int
    sufficient: bool = Field(description="Whether the AUC is above the process's `sufficiency`.")
    warnings: list[str]
    metrics: ClassMetrics | None


class ClassCard(ClassScore):
    metrics: ClassMetrics
    folds: str
    uncertainty_threshold: float
    candidates: list[ClassCandidate]


class FailureCard(BaseModel):
    failed_runs: int
    threshold: float = Field(description="A joint likelier than this to fail is never `ok`.")
    auc: float | None
    failed_let_through: float | None = Field(description="Held-out failed runs under the threshold.")
    passing_let_through: float | None


class _Overview(BaseModel):
    rows: int
    confidence: float
    inputs: dict[str, dict[str, Any]] = Field(description="The range or the categories trained on.")
    failure: FailureCard | None
    warnings: list[str]


class Findings(_Overview):
    """Of the numeric outputs, in one zone or in all."""

    outputs: dict[str, OutputCard]


class ModelCard(_Overview):
    outputs: dict[str, OutputCard | ClassCard]
    process: str
    version: int
    parent: int | None = Field(description="The version that it was adapted from, or trained to succeed.")
    datasets: list[int]
    revision: int
    job: int
    method: str
    options: dict[str, Any]
    seed: int
    sources: list[Source] = Field(description="What it predicts: with several in training, the highest.")
    zones: list[Findings] = Field(description="Where adapting has made several, each zone's own card.")
    adaptation: dict[str, Any] | None = Field(description="The comparison with its parent, and the gate's word.")
    live: bool
    synthetic: bool
    key: str
    created_at: datetime


class Ancestor(BaseModel):
    version: int
    parent: int | None
    datasets: list[int]
    revision: int


class OutputEvaluation(OutputScore):
    scatter: float | None = Field(description="The deviation of repeated measurements, from the higher source.")
    agreement: float | None = Field(description="The share of rows predicted within two such deviations.")


class Evaluation(BaseModel):
    version: int
    dataset: int
    synthetic: bool
    share_outside: float
    outputs: dict[str, OutputEvaluation | ClassScore]


class Promotion(BaseModel):
    version: int
    reason: str
    key: str
    job: int | None
    created_at: datetime


class Job(BaseModel):
    id: int
    process: str
    kind: str
    status: JobStatus
    progress: float = Field(description="From 0 to 1.")
    result: dict[str, Any] | None
    error: str | None
    key: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")
