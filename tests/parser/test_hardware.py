import pytest
import torch

from treecreeper.errors import UserError
from treecreeper.parser import hardware

choose = hardware.device.__wrapped__


@pytest.fixture
def with_apples_gpu(monkeypatch):
    monkeypatch.delenv("TREECREEPER_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)


@pytest.mark.usefixtures("with_apples_gpu")
@pytest.mark.parametrize(("works", "expected"), [(True, "mps"), (False, "cpu")])
def test_apples_gpu_is_used_if_it_has_the_layers(monkeypatch, works, expected):
    monkeypatch.setattr(hardware, "_trains_on", lambda _: works)
    assert choose().type == expected


def test_trying_a_device_leaves_the_random_numbers_alone():
    before = torch.get_rng_state()
    with torch.inference_mode():
        assert hardware._trains_on(torch.device("cpu"))
    assert hardware._trains_on(torch.device("mps")) <= torch.backends.mps.is_available()
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.usefixtures("with_apples_gpu")
def test_the_user_can_name_a_device_that_is_there(monkeypatch):
    monkeypatch.setenv("TREECREEPER_DEVICE", "cpu")
    assert choose().type == "cpu"
    monkeypatch.setenv("TREECREEPER_DEVICE", "cuda")
    with pytest.raises(UserError, match="is 'cuda'\\. On this machine it can be cpu or mps"):
        choose()
