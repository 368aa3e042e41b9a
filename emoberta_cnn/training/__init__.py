"""Fine-tuning, on Trainer and Accelerate."""
