"""Makes a frozen classifier fit for noise: its front, its bias tables and its estimator."""
