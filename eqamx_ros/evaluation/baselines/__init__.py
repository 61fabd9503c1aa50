"""What a model's score is measured against: baselines, ablations and other models."""
