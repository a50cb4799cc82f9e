from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chi2
from sklearn import metrics as peer

from jointwise.contract.errors import InvalidInput
from jointwise.contract.training import SINGLE_CLASSIFIERS, TrainingOptions
from jointwise.core.adaptation.adapt import adapt, train_on_sources
from jointwise.core.adaptation.zone_changes import Task
from jointwise.core.classifiers import classifier_from_part, fitting
from jointwise.core.classifiers.comparison import friedman
from jointwise.core.classifiers.scores import class_metrics
from jointwise.core.knowledge import Knowledge
from jointwise.core.runs import Runs
from jointwise.core.training.recipe import Recipe
from jointwise.core.trust.verdict import NOT_DECIDABLE, NOT_OK, OK
from tests.core.shapes import noise, points, uniform
from tests.store.databases import stored_and_loaded

GOOD = {"quality": ["good"]}


def chance_of_good(x):
    return expit(12 * (x[:, 0] + 0.5 * x[:, 1] - 0.7))


def runs(count, seed, material="steel", chance=chance_of_good):
    x = uniform(count, 3, seed)
    labels = np.where(uniform(count, 1, seed + 100)[:, 0] < chance(x), "good", "cracked")
    return replace(Runs.passing(points(x, material=[material] * count), {}), labels={"quality": labels})


def recipe(classifier):
    return Recipe(
        options=TrainingOptions(classifier=classifier, members=("tree", "bayes", "logistic")), acceptable=GOOD
    )


def trained(table, classifier="logistic"):
    return train_on_sources({"simulation": table}, recipe(classifier), lambda _: None)[0]


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("name", SINGLE_CLASSIFIERS)
def test_stored_classifiers_give_what_scikit_learn_does(name, count, tmp_path):
    x, fresh = noise((300, 4), 1), noise((200, 4), 1.5, seed=1)
    classes = np.digitize(x[:, 0] + x[:, 1] ** 2 + noise(300, 0.5, seed=2), [1, 0, -1][: count - 1])
    model = fitting.fitted(fitting.estimator(name, x, 0), x, classes)
    ours = classifier_from_part(stored_and_loaded(fitting.export(model, x, classes).to_part(), tmp_path))
    if name == "svm":
        expected = model.decision_function(fresh).reshape(200, -1) * (1 if count == 2 else -1)
        np.testing.assert_allclose(ours.decisions(fresh), expected, atol=1e-6)
    else:
        np.testing.assert_allclose(ours.probabilities(fresh, count), model.predict_proba(fresh), atol=1e-6)


@pytest.mark.parametrize("classifier", [*SINGLE_CLASSIFIERS, "vote", "stack", "auto"])
def test_probabilities_are_calibrated_and_an_ok_is_seldom_wrong(classifier, tmp_path):
    knowledge = Knowledge.from_part(stored_and_loaded(trained(runs(1200, 5), classifier).to_part(), tmp_path))
    fresh = runs(3000, 1)
    check, good = knowledge.model.check(fresh.points, {}, 0.9, GOOD), fresh.labels["quality"] == "good"
    for called in (check.p_ok > 0.5, check.p_ok < 0.5):
        assert good[called].mean() == pytest.approx(check.p_ok[called].mean(), abs=0.06)
    assert np.sum(~good & (check.verdict == OK)) <= 0.1 * np.sum(check.verdict == OK)
    np.testing.assert_array_equal(check.verdict == OK, check.p_ok >= 0.9)
    np.testing.assert_array_equal(check.verdict == NOT_OK, check.p_ok < 1 - 0.9)


def test_the_scores_agree_with_scikit_learn():
    probabilities = np.random.default_rng(0).dirichlet([1, 1, 1], 200)
    truth = (probabilities + noise((200, 3), 0.3)).argmax(axis=1)
    ours, predicted = class_metrics(probabilities, truth, "abc", [0, 2]), probabilities.argmax(axis=1)
    expected = peer.precision_recall_fscore_support(truth, predicted, labels=[0, 2], average="macro")[:3]
    assert (ours.precision, ours.recall, ours.f_score) == pytest.approx(expected)
    assert ours.auc == pytest.approx(
        np.mean([peer.roc_auc_score(truth == own, probabilities[:, own]) for own in (0, 2)])
    )
    assert ours.log_loss == pytest.approx(peer.log_loss(truth, probabilities))
    assert ours.confusion_matrix == peer.confusion_matrix(truth, predicted).tolist()


def test_the_friedman_statistic_of_one_order_in_every_block_is_its_maximum():
    test = friedman({str(block): (np.arange(7) + block).tolist() for block in range(6)})
    assert (test.statistic, test.p_value) == pytest.approx((6 * 6, chi2.sf(36, 6)))
    assert (test.mean_ranks["logistic"], test.mean_ranks["mlp"]) == (1, 7)


def test_a_class_of_two_trains_and_a_lone_class_says_what_it_needs():
    table = runs(40, 0, chance=lambda _: 1)
    with pytest.raises(InvalidInput, match="2 to 20 classes"):
        trained(table)
    rare = replace(table, labels={"quality": np.where(np.arange(40) < 2, "cracked", "good")})
    assert np.sum(trained(rare, "auto").classes.outputs["quality"].card.metrics.confusion_matrix[0]) == 2


def test_classes_pool_their_sources_and_say_so():
    sources = {"simulation": runs(60, 0), "experiment": runs(30, 1)}
    knowledge, warnings = train_on_sources(sources, recipe("logistic"), lambda _: None)
    assert knowledge.classes.outputs["quality"].card.rows == 90
    assert "only numbers are fused" in warnings[0]


def test_classes_adapt_by_refitting_and_shuffled_labels_fail_the_gate():
    def weaker(x):
        return chance_of_good(x - [0.2, 0, 0])

    parent, fresh, task = trained(runs(300, 0)), runs(1000, 2, "alu", weaker), Task(recipe("logistic"))
    assert set(parent.model.check(fresh.points, {}, 0.9, GOOD).verdict) == {NOT_DECIDABLE}
    adapted = adapt(parent, runs(150, 1, "alu", weaker), task)
    assert adapted.passed
    assert adapted.classes["quality"].log_loss_after < adapted.classes["quality"].log_loss_before
    p_ok = adapted.knowledge.model.check(fresh.points, {}, 0.9, GOOD).p_ok
    assert np.nanmean(np.abs(p_ok - weaker(fresh.points.numbers))) < 0.05
    assert not adapt(parent, runs(150, 1, "alu", lambda _: 0.5), task).passed
