import torch
from lightning import Trainer
from support.minilm import sentence_encoder

from eqamx_ros.model.reader import QuestionReader
from eqamx_ros.training.language import LanguageTraining, language_batches


def test_a_reader_learns_the_intents_and_names_of_a_few_sentences():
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
        named = batch["tags"] > 0
        assert torch.equal(logits["intent"].argmax(1), batch["intent"])
        assert (logits["tags"].argmax(2) == batch["tags"])[named].float().mean() > 0.9
