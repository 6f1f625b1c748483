"""What the stages of one run share: its corpus, its report, its engine and its workers."""
