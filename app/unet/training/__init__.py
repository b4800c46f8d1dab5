"""The only modules that import PyTorch. Everything else reaches them through `app.unet.runs.train_fold`."""
