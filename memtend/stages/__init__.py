"""What each stage of the pipeline does, free of Prefect."""
