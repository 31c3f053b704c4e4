from dgpcourse.commands.cli import main

main()
