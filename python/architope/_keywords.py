"""The estimators' keywords. `make keywords` writes them from the options."""

from collections.abc import Sequence
from typing import Any, Literal

from ._estimator import Estimator


class RegressorKeywords(Estimator):
    """Parameters
    ----------
    partition : Any, default="auto"
        auto, none, COL, COL+COL (crossed), COL@1,2 (cut) or kmeans4:COL+COL.
    merge : str | Sequence[str] | None, default=None
        Join one part to another.
    zero : str | Sequence[str] | None, default=None
        Predict exactly 0 in this part.
    drop : str | Sequence[str] | None, default=None
        Columns to leave out.
    split_column : str | None, default=None
        A column of train and test.
    loss : str, default="auto"
        auto, mae, mse, huber[:DELTA], quantile:Q,..., log, poisson, gamma or tweedie[:P].
    exposure : str | None, default=None
        Predict a rate times this column.
    increasing : str | Sequence[str] | None, default=None
        Predictions never fall as these rise.
    decreasing : str | Sequence[str] | None, default=None
        Predictions never rise as these rise.
    weight : str | None, default=None
        A column of row weights.
    group : str | None, default=None
        Keep the rows of each value in one fold.
    time : str | None, default=None
        Hold out only rows later than those trained on.
    fold_column : str | None, default=None
        Your own folds: one for each value of this column.
    latitude : str | None, default=None
        The latitude, if its name does not say so.
    longitude : str | None, default=None
        The longitude, likewise.
    allow_negative : bool, default=False
        Predict below 0 although no target is.
    effort : Literal["quick", "standard", "thorough"], default="standard"
        The budget of work.
    time_limit : float, default=0.0
        Start no optional work after this; 0 for no limit.
    neighbours : bool, default=False
        Allow training rows in the model, for a little more accuracy.
    like : str | None, default=None
        Retrain with this model's settings and partition.
    trials : int, default=0
        Candidates to try; 0 for as many as suit.
    folds : int, default=4
        Folds of cross-validation.
    seed : int, default=0
        Seed of the random draws, but for the split.
    split_seed : int, default=2000
        Seed of the split and the folds.
    candidates : Any, default=None
        settings to try in place of the portfolio.
    categorical : str | Sequence[str] | None, default=None
        Columns to read as labels.
    text : str | Sequence[str] | None, default=None
        Columns to read word by word.
    numeric : str | Sequence[str] | None, default=None
        Columns to read as numbers, stray words as missing.
    missing : str | Sequence[str] | None, default=None
        Another spelling of a missing value.
    genuine : str | Sequence[str] | None, default=None
        A number that only looks like a missing code.
    date_format : str | None, default=None
        As for strptime, such as %d/%m/%Y.
    decimal : str | None, default=None
        The decimal mark, where a file leaves it open.
    threads : int, default=0
        0 for one on each core.
    engine : Literal["fused", "libtorch"], default="fused"
        What trains the networks.
    precision : Literal["auto", "fp32"], default="auto"
        auto trains with bf16 products where they are faster.
    device : Literal["cpu", "cuda"], default="cpu"
        cuda runs the libtorch engine on a GPU.
    n_jobs : int | None, default=None
        If given, it replaces `threads`; -1 is one on each core.
    random_state : Any, default=None
        If given, it replaces `seed`.
    verbose : bool | None, default=None
        Whether to show progress; by default, in a terminal or a notebook.
    """

    def __init__(
        self,
        *,
        partition: Any = "auto",
        merge: str | Sequence[str] | None = None,
        zero: str | Sequence[str] | None = None,
        drop: str | Sequence[str] | None = None,
        split_column: str | None = None,
        loss: str = "auto",
        exposure: str | None = None,
        increasing: str | Sequence[str] | None = None,
        decreasing: str | Sequence[str] | None = None,
        weight: str | None = None,
        group: str | None = None,
        time: str | None = None,
        fold_column: str | None = None,
        latitude: str | None = None,
        longitude: str | None = None,
        allow_negative: bool = False,
        effort: Literal["quick", "standard", "thorough"] = "standard",
        time_limit: float = 0.0,
        neighbours: bool = False,
        like: str | None = None,
        trials: int = 0,
        folds: int = 4,
        seed: int = 0,
        split_seed: int = 2000,
        candidates: Any = None,
        categorical: str | Sequence[str] | None = None,
        text: str | Sequence[str] | None = None,
        numeric: str | Sequence[str] | None = None,
        missing: str | Sequence[str] | None = None,
        genuine: str | Sequence[str] | None = None,
        date_format: str | None = None,
        decimal: str | None = None,
        threads: int = 0,
        engine: Literal["fused", "libtorch"] = "fused",
        precision: Literal["auto", "fp32"] = "auto",
        device: Literal["cpu", "cuda"] = "cpu",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool | None = None,
    ) -> None:
        self.partition = partition
        self.merge = merge
        self.zero = zero
        self.drop = drop
        self.split_column = split_column
        self.loss = loss
        self.exposure = exposure
        self.increasing = increasing
        self.decreasing = decreasing
        self.weight = weight
        self.group = group
        self.time = time
        self.fold_column = fold_column
        self.latitude = latitude
        self.longitude = longitude
        self.allow_negative = allow_negative
        self.effort = effort
        self.time_limit = time_limit
        self.neighbours = neighbours
        self.like = like
        self.trials = trials
        self.folds = folds
        self.seed = seed
        self.split_seed = split_seed
        self.candidates = candidates
        self.categorical = categorical
        self.text = text
        self.numeric = numeric
        self.missing = missing
        self.genuine = genuine
        self.date_format = date_format
        self.decimal = decimal
        self.threads = threads
        self.engine = engine
        self.precision = precision
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose


class ClassifierKeywords(Estimator):
    """Parameters
    ----------
    partition : Any, default="auto"
        auto, none, COL, COL+COL (crossed), COL@1,2 (cut) or kmeans4:COL+COL.
    merge : str | Sequence[str] | None, default=None
        Join one part to another.
    drop : str | Sequence[str] | None, default=None
        Columns to leave out.
    split_column : str | None, default=None
        A column of train and test.
    increasing : str | Sequence[str] | None, default=None
        Predictions never fall as these rise.
    decreasing : str | Sequence[str] | None, default=None
        Predictions never rise as these rise.
    weight : str | None, default=None
        A column of row weights.
    group : str | None, default=None
        Keep the rows of each value in one fold.
    time : str | None, default=None
        Hold out only rows later than those trained on.
    fold_column : str | None, default=None
        Your own folds: one for each value of this column.
    latitude : str | None, default=None
        The latitude, if its name does not say so.
    longitude : str | None, default=None
        The longitude, likewise.
    effort : Literal["quick", "standard", "thorough"], default="standard"
        The budget of work.
    time_limit : float, default=0.0
        Start no optional work after this; 0 for no limit.
    neighbours : bool, default=False
        Allow training rows in the model, for a little more accuracy.
    like : str | None, default=None
        Retrain with this model's settings and partition.
    trials : int, default=0
        Candidates to try; 0 for as many as suit.
    folds : int, default=4
        Folds of cross-validation.
    seed : int, default=0
        Seed of the random draws, but for the split.
    split_seed : int, default=2000
        Seed of the split and the folds.
    candidates : Any, default=None
        settings to try in place of the portfolio.
    categorical : str | Sequence[str] | None, default=None
        Columns to read as labels.
    text : str | Sequence[str] | None, default=None
        Columns to read word by word.
    numeric : str | Sequence[str] | None, default=None
        Columns to read as numbers, stray words as missing.
    missing : str | Sequence[str] | None, default=None
        Another spelling of a missing value.
    genuine : str | Sequence[str] | None, default=None
        A number that only looks like a missing code.
    date_format : str | None, default=None
        As for strptime, such as %d/%m/%Y.
    decimal : str | None, default=None
        The decimal mark, where a file leaves it open.
    threads : int, default=0
        0 for one on each core.
    engine : Literal["fused", "libtorch"], default="fused"
        What trains the networks.
    precision : Literal["auto", "fp32"], default="auto"
        auto trains with bf16 products where they are faster.
    device : Literal["cpu", "cuda"], default="cpu"
        cuda runs the libtorch engine on a GPU.
    n_jobs : int | None, default=None
        If given, it replaces `threads`; -1 is one on each core.
    random_state : Any, default=None
        If given, it replaces `seed`.
    verbose : bool | None, default=None
        Whether to show progress; by default, in a terminal or a notebook.
    """

    def __init__(
        self,
        *,
        partition: Any = "auto",
        merge: str | Sequence[str] | None = None,
        drop: str | Sequence[str] | None = None,
        split_column: str | None = None,
        increasing: str | Sequence[str] | None = None,
        decreasing: str | Sequence[str] | None = None,
        weight: str | None = None,
        group: str | None = None,
        time: str | None = None,
        fold_column: str | None = None,
        latitude: str | None = None,
        longitude: str | None = None,
        effort: Literal["quick", "standard", "thorough"] = "standard",
        time_limit: float = 0.0,
        neighbours: bool = False,
        like: str | None = None,
        trials: int = 0,
        folds: int = 4,
        seed: int = 0,
        split_seed: int = 2000,
        candidates: Any = None,
        categorical: str | Sequence[str] | None = None,
        text: str | Sequence[str] | None = None,
        numeric: str | Sequence[str] | None = None,
        missing: str | Sequence[str] | None = None,
        genuine: str | Sequence[str] | None = None,
        date_format: str | None = None,
        decimal: str | None = None,
        threads: int = 0,
        engine: Literal["fused", "libtorch"] = "fused",
        precision: Literal["auto", "fp32"] = "auto",
        device: Literal["cpu", "cuda"] = "cpu",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool | None = None,
    ) -> None:
        self.partition = partition
        self.merge = merge
        self.drop = drop
        self.split_column = split_column
        self.increasing = increasing
        self.decreasing = decreasing
        self.weight = weight
        self.group = group
        self.time = time
        self.fold_column = fold_column
        self.latitude = latitude
        self.longitude = longitude
        self.effort = effort
        self.time_limit = time_limit
        self.neighbours = neighbours
        self.like = like
        self.trials = trials
        self.folds = folds
        self.seed = seed
        self.split_seed = split_seed
        self.candidates = candidates
        self.categorical = categorical
        self.text = text
        self.numeric = numeric
        self.missing = missing
        self.genuine = genuine
        self.date_format = date_format
        self.decimal = decimal
        self.threads = threads
        self.engine = engine
        self.precision = precision
        self.device = device
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
