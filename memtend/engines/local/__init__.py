"""The engine that selects and tidies sentences without a chat model."""
