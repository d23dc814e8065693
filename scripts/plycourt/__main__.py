from plycourt.cli import main

main()
