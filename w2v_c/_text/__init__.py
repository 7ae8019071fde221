"""The one tokeniser: where words begin and end in every script, and their normal forms."""
