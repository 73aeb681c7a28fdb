"""The one training loop. It can be stopped at any point, and goes on from its checkpoint to the same result."""

import math
import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Protocol, TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from treecreeper.files import replacing
from treecreeper.parser import hardware
from treecreeper.parser.batching import batches
from treecreeper.parser.optimization.checkpoints import exclusive
from treecreeper.parser.progress import Progress, Report
from treecreeper.parser.recipe import Schedule

_LAYER = re.compile(r"pretrained\..*?\.(\d+)\.")
_LABEL_LAYER = re.compile(r"relation_output|tag_outputs")
_WARM_UP = 0.06
_CHECKPOINT_SECONDS = 180


class Example(Protocol):
    @property
    def size(self) -> int: ...
    @property
    def words(self) -> int: ...


E = TypeVar("E", bound=Example)


@dataclass
class Dataset(Generic[E]):
    """The examples of one run, by where they come from."""

    main: Sequence[E]
    auxiliary: Sequence[E] = field(default_factory=list)
    distilled: Sequence[E] = field(default_factory=list)
    # Variants of the main examples. Each is shown once.
    recombined: Sequence[E] = field(default_factory=list)

    def epochs(self, schedule: Schedule, seed: int) -> Iterator[list[list[E]]]:
        chance = random.Random(seed)
        auxiliary = chance.sample(self.auxiliary, len(self.auxiliary))
        share = math.ceil(len(auxiliary) * schedule.auxiliary_share)
        # Repeats only set the balance against other data.
        repeats = schedule.main_repeats if self.auxiliary or self.distilled else 1
        variants = chance.sample(self.recombined, len(self.recombined))
        words = 0
        for epoch in range(schedule.epochs):
            turn = [auxiliary[i % len(auxiliary)] for i in range(epoch * share, (epoch + 1) * share)]
            examples = [*self.main] * repeats + turn + [*self.distilled] + variants[epoch :: schedule.epochs]
            chance.shuffle(examples)
            sizes = [example.size for example in examples]
            count = sum(example.words for example in examples)
            budget = schedule.batch_words * sum(sizes) // count
            steps = [[examples[i] for i in batch] for batch in batches(sizes, budget)]
            chance.shuffle(steps)
            yield steps
            words += count
            if words + count / 2 > schedule.words:
                return


class _Optimizer:
    """Keeps float32 copies of the weights, so that the network itself can run in bfloat16 with no casts."""

    def __init__(self, module: nn.Module, schedule: Schedule) -> None:
        self.weights = {name: weight for name, weight in module.named_parameters() if weight.requires_grad}
        self.masters = {
            name: weight.detach().to(hardware.device(), torch.float32, copy=True)
            for name, weight in self.weights.items()
        }
        module.to(hardware.device(), hardware.precision())
        depths = {name: int(found[1]) + 1 for name in self.masters if (found := _LAYER.search(name))}
        by_rate = defaultdict(list)
        for name, master in self.masters.items():
            master.grad = torch.zeros_like(master)
            below_top = max(depths.values(), default=0) - depths.get(name, 0)
            rate = schedule.pretrained_rate * schedule.layer_decay**below_top if "pretrained" in name else schedule.rate
            if schedule.label_rate and _LABEL_LAYER.search(name):
                rate = schedule.label_rate
            by_rate[rate].append(master)
        self.rates = list(by_rate)
        groups = [{"params": masters} for masters in by_rate.values()]
        fused = torch.__version__ >= "2.4"  # Before that, only a GPU has the fused step.
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=fused)

    @torch.no_grad()
    def step(self, scale: float) -> None:
        for name, master in self.masters.items():
            weight = self.weights[name]
            assert master.grad is not None
            master.grad.copy_(weight.grad if weight.grad is not None else torch.zeros(()))
            weight.grad = None
        nn.utils.clip_grad_norm_(self.masters.values(), 2.0)
        for group, rate in zip(self.adam.param_groups, self.rates, strict=True):
            group["lr"] = rate * scale
        self.adam.step()
        self._publish()

    @torch.no_grad()
    def _publish(self) -> None:
        for name, master in self.masters.items():
            self.weights[name].copy_(master)

    def save(self, path: Path, step: int) -> None:
        tensors = {"step": torch.tensor(step)}
        for name, master in self.masters.items():
            tensors[f"master/{name}"] = master
            tensors |= {f"{key}/{name}": value for key, value in self.adam.state.get(master, {}).items()}
        with replacing(path) as draft:
            save_file(tensors, draft)

    def resume(self, path: Path) -> int:
        if not path.exists():
            return 0
        tensors = load_file(path, str(hardware.device()))
        step = int(tensors.pop("step"))
        for address, value in tensors.items():
            key, name = address.split("/")
            if key == "master":
                self.masters[name].copy_(value)
            else:
                self.adam.state[self.masters[name]][key] = value.clone()
        self._publish()
        return step


@dataclass
class Trainer:
    checkpoints: Path
    seed: int
    report: Report

    def fit(
        self,
        stage: str,
        module: nn.Module,
        loss: Callable[[list[E]], Tensor],
        dataset: Dataset[E],
        schedule: Schedule,
        measure: Callable[[], dict[str, float | None]],
    ) -> None:
        """`measure` gives the scores reported after each epoch.

        Of several processes that reach one stage, one trains it, and the others wait and take its weights.
        """
        with exclusive(self.checkpoints, stage, self.report):
            epochs = list(dataset.epochs(schedule, self.seed))
            total = sum(map(len, epochs))
            optimizer = _Optimizer(module, schedule)
            checkpoint = self.checkpoints / f"{stage}.safetensors"
            resumed, saved_at, step = optimizer.resume(checkpoint), time.monotonic(), 0

            def report(measures: dict[str, float | None]) -> None:
                try:
                    self.report(Progress(stage, step, total, measures))
                except BaseException:
                    optimizer.save(checkpoint, step)
                    raise

            for epoch in epochs:
                typical_words = sum(example.words for batch in epoch for example in batch) / len(epoch)
                losses = []
                module.train()
                for batch in epoch:
                    step += 1
                    if step <= resumed:
                        continue
                    torch.manual_seed(self.seed * 1_000_003 + step)
                    value = loss(batch) / typical_words
                    torch.autograd.backward(value)
                    falling = (total + 1 - step) / (total * (1 - _WARM_UP)) if schedule.decay else 1
                    optimizer.step(min(step / (total * _WARM_UP), falling, 1))
                    losses.append(value.item())
                    if step == total or time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                        optimizer.save(checkpoint, step)
                        saved_at = time.monotonic()
                    report({})
                module.eval()
                if losses:
                    report({"loss": round(sum(losses) / len(losses), 4), **measure()})
