"""The `dgpcourse` command, and what each of its subcommands does."""
