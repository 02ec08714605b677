import numpy as np
import pytest
from sklearn.svm import SVR

from seldcore.localisation.paper.svr import svr


@pytest.mark.parametrize("points", [3, 7, 48])
@pytest.mark.parametrize("c", [1.0, 1e3])
def test_the_answers_are_scikit_learns(points, c):
    rng = np.random.default_rng(points)
    x, wanted = np.sort(rng.uniform(0, 3, points)), np.linspace(0, 3, 50)
    noise = rng.normal(0, [0.01, 0.2, 1], (points, 3))
    targets = np.outer(np.sin(2 * x), [0, 1, 1]) + noise
    fits = [SVR(C=c, gamma=2, tol=1e-6).fit(x[:, None], y) for y in targets.T]
    expected = np.column_stack([fit.predict(wanted[:, None]) for fit in fits])
    np.testing.assert_allclose(svr(x, targets, wanted, c, 2.0, 0.1), expected, atol=0.01)
