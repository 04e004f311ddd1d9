"""Learn, check and troubleshoot Qualcomm's QNN LPAI backend."""
