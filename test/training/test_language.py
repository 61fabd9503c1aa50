import json

import pytest
import torch
from lightning import Trainer
from support.minilm import sentence_encoder

from eqamx_ros.core.errors import InputError
from eqamx_ros.data.talk import read_talk
from eqamx_ros.model.reader import QuestionReader
from eqamx_ros.training.language import LanguageTraining, language_batches


def test_a_reader_learns_the_intents_and_roles_of_a_few_sentences():
    torch.manual_seed(0)
    batches, reader, steps = language_batches(sentence_encoder(), 32, 16, seed=0), QuestionReader(), 60
    quiet = dict.fromkeys(
        ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False
    )
    trainer = Trainer(max_steps=steps, max_epochs=-1, accelerator="cpu", **quiet)
    trainer.fit(LanguageTraining(reader, 4e-3, steps), batches)
    assert len(batches) == 2
    for batch in batches:
        logits = reader.eval()(batch["features"].float(), batch["mask"])
        named = batch["roles"] > 0
        assert torch.equal(logits.intent.argmax(1), batch["intent"])
        assert (logits.roles.argmax(2) == batch["roles"])[named].float().mean() > 0.9


def test_only_the_training_split_of_other_talk_is_read_and_another_file_is_refused(tmp_path):
    splits = {
        "train": [["book a flight", "travel"], ["yes", "yes"]],
        "oos_train": [],
        "test": [["hi", "hello"]],
    }
    (path := tmp_path / "talk.json").write_text(json.dumps(splits))
    assert read_talk(path) == ["book a flight"]
    path.write_text("[]")
    with pytest.raises(InputError, match="not CLINC150"):
        read_talk(path)
