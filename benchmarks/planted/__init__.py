"""Made-up sites whose causes are known, written straight into the event tables."""
