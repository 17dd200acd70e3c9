from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import noto_cjk_sans_jp_regular
import numpy as np
import pytest

from agent import kit
from agent.models import Execution

matplotlib.use("agg")
FONT = next(Path(noto_cjk_sans_jp_regular.__file__).parent.glob("*.otf"))


@pytest.fixture(autouse=True)
def fresh_session():
    kit.session.begin({}, "en")
    with matplotlib.rc_context():
        kit.style.apply(str(FONT))
        yield
    plt.close("all")


@pytest.fixture
def collect(tmp_path):
    return lambda: Execution(**kit.session.collect(tmp_path))


@pytest.fixture
def values(collect):
    return lambda: {value.name: value.value for value in collect().values}


@pytest.fixture
def random():
    return np.random.default_rng(7)
