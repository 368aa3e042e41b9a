"""Class balancing by text augmentation."""
