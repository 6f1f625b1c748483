"""From records to conversations and memories."""
