"""A model's own settings and losses, and the sweep of an experiment."""

import json

import pytest

import graphsum
from graphsum.commands.experiment import GridEntry
from graphsum.settings.job import Settings
from graphsum.settings.presets import resolve

MODELS = '''
import graphsum

class Tempered(graphsum.GraphSum):
    class Settings(graphsum.GraphSum.Settings):
        tau: float = 1.0
        """Divides the bias."""
        depths: tuple[int, ...] = ()
        max_para_len: int = 9

    def graph_bias(self, relation):
        return super().graph_bias(relation) / self.settings.tau

    def further_losses(self, source, target, encoded):
        return {"constant": 100 * target.weights}

class Raised(graphsum.GraphSum):
    def loss(self, source, target):
        return super().loss(source, target) + 100 * target.weights.sum()

class Clashing(graphsum.GraphSum):
    class Settings(graphsum.GraphSum.Settings):
        beam_size: int = 1

class Unrelated(graphsum.GraphSum):
    class Settings:
        tau: float = 1.0
'''


@pytest.fixture
def file(tmp_path):
    (tmp_path / "own.py").write_text(MODELS)
    return tmp_path / "own.py"


def test_a_flag_beats_a_configuration_which_beats_the_checkpoint(file, tmp_path):
    name, config = {"model_name": f"{file}:Tempered"}, tmp_path / "config.json"
    config.write_text(json.dumps(name | {"tau": 3, "depths": [1, 2]}))
    stored = resolve(Settings, name | {"tau": "2", "depths": "4,5"}).recipe()
    assert (stored["tau"], stored["depths"], stored["max_para_len"]) == (2, [4, 5], 9)
    choices = name, {"config": str(config)}, {"config": str(config), "tau": 4}
    assert [resolve(Settings, flags, stored).model.tau for flags in choices] == [2, 3, 4]


def test_help_lists_them(cli, file, capsys):
    with pytest.raises(SystemExit):
        cli("train", "--help", "--model-name", f"{file}:Tempered")
    assert "--tau X Divides the bias. Default: 1.0." in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("model", "flag", "message"),
    [
        ("Tempered", "--tau=hot", "tau cannot be 'hot'"),
        ("Tempered", "--taus=2", "did you mean tau?"),
        ("Raised", "--tau=2", "unknown setting tau"),
        ("Clashing", "--seed=2", "beam_size is a setting of GraphSum"),
        ("Unrelated", "--tau=2", "class Settings(graphsum.GraphSum.Settings)"),
    ],
)
def test_a_mistake_is_named(refused, tiny, file, tmp_path, model, flag, message):
    assert message in refused("train", *tiny(tmp_path, model_name=f"{file}:{model}"), flag)


@pytest.mark.slow
def test_they_belong_to_a_run_and_only_the_likelihood_validates(
    cli, tiny, file, newsroom, metrics, tmp_path
):
    def train(model, **flags):
        flags |= {"model_name": f"{file}:{model}", "dev_set": newsroom / "dev", "max_steps": 2}
        return cli("train", *tiny(tmp_path / model, **flags))

    assert train("Tempered", tau=0.01).returncode == train("Raised").returncode == 0
    named, raised = (metrics(tmp_path / model)[-1] for model in ("Tempered", "Raised"))
    assert named["loss_constant"] == pytest.approx(100)
    assert named["loss"] == pytest.approx(named["loss_main"] + 100)
    assert max(named["dev_loss"], raised["dev_loss"]) < 10 < 100 < raised["loss"]
    assert "with tau 0.01, not 2.0" in train("Tempered", tau=2).stderr

    flags = {"init_checkpoint": tmp_path / "Tempered", "model_name": f"{file}:Tempered"}
    stored = graphsum.infer(**flags, do_dec=False, threads=1).loss
    assert stored == pytest.approx(named["dev_loss"], abs=1e-6)
    assert stored != graphsum.infer(**flags, do_dec=False, threads=1, tau=9).loss


def test_a_sweep_has_every_combination_and_its_searches_share_a_run():
    entry = GridEntry(paper="demo", sweep={"pos_win": [1, 2], "beam_size": [1, 5]})
    assert {name: (v.settings, v.search) for name, v in entry.variants("a").items()} == {
        f"a pos_win={width} beam_size={beams}": ({"pos_win": width}, {"beam_size": beams})
        for width in (1, 2)
        for beams in (1, 5)
    }
